"""Makes and edits a scene of the user's own."""
