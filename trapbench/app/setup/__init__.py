"""Setting up a run, or adding to one."""
