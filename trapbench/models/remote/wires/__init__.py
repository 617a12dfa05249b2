"""The four wire formats: how a request is written and how its stream is read."""
