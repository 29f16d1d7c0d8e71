"""What the notebooks use: corpora, models, metrics, runs and plots. Needs the `lab` extra."""

import os
import warnings

# Downloads tell Hugging Face no more than what is asked for: no usage report, and no request made only to be counted.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")

# Hugging Face libraries look for widget bars when imported in a notebook. Text bars are all we need.
warnings.filterwarnings("ignore", "IProgress not found")
