"""A Jupyter companion to two papers on emotion in text."""
