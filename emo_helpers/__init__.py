"""A Jupyter companion to two papers on emotion in text."""

from emo_helpers.annotator.folder import load
from emo_helpers.document import Document
from emo_helpers.reports.complexity import profile
from emo_helpers.reports.display import to_html

Document.profile = profile
Document._repr_html_ = to_html

__all__ = ["load"]
