"""A character of the user's own: making its scene, and editing it."""
