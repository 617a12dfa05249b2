"""The judge: what it is asked, how its answer is read, and its exam."""
