"""What a user does to a run: create it, extend it, paste into it, finish it."""
