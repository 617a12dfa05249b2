"""Run folders, and remembered judge calls."""
