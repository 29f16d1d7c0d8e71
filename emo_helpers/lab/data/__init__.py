"""Corpora: finding, checking and reading them."""
