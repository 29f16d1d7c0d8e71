"""A Jupyter companion to two papers on emotion in text."""

import os

# Unless this is set when it is first imported, onnxruntime stores a device id and queues events to send to Microsoft.
# Every way into the package passes here first: a command, a notebook, spaCy's entry point, a worker that unpickles.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from emo_helpers.annotator.folder import load
from emo_helpers.document import Document
from emo_helpers.reports.complexity import profile
from emo_helpers.reports.display import to_html

Document.profile = profile
Document._repr_html_ = to_html

__all__ = ["load"]
