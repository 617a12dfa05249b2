"""The results for scripts and spreadsheets, which take numbers and no document."""
