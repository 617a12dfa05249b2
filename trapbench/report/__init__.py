"""Words and no arithmetic: the report as a document, and the formats that draw it."""
