"""An open run: its tabs, and what can be done with it."""
