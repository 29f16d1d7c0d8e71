"""A Jupyter companion to two papers on emotion in text."""

from emo_helpers.annotator.folder import load

__all__ = ["load"]
