"""Czech morphology, and the grammar that rests on it."""
