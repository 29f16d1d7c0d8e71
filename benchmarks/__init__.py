"""Speed and memory. docs/benchmarks.md gives the commands and the figures."""

import emo_helpers  # noqa: F401  (before onnxruntime, whose telemetry it turns off)
