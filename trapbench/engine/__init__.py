"""Plays and scores what a run lacks, and emits events."""
