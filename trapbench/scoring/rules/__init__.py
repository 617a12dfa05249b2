"""Reads a reply with the rules of a key."""
