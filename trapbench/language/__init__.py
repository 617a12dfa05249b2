"""Text in, findings out. Knows nothing of models or scenes."""
