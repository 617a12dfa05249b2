"""Tools and databases for scenes that have them."""
