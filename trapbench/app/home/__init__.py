"""The first screen: past runs, and the ways to start one."""
