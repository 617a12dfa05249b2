"""Rules, flags, the judge and its exam."""
