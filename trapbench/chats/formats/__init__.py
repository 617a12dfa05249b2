"""A reader for each layout in which programs save a chat."""
