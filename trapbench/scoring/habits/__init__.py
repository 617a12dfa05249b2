"""Habits that role-players complain about. They are found in every scene, and are in no total."""
