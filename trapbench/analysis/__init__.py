"""Numbers and no words: cells, rows, metrics, comparisons and statistics."""
