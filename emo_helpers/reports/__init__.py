"""A document to a profile, highlighted text, a page or a sheet."""
