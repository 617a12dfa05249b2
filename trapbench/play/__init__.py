"""Plays a plan and emits typed events."""
