"""Statistics and tables, with a file for each output format."""
