"""A file for each format in which a document is drawn."""
