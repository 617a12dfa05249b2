"""Chats saved by other programs: reading them, and matching them to a scene."""
