"""What the notebooks use: corpora, models, metrics, runs and plots. Needs the `lab` extra."""

import warnings

# Hugging Face libraries look for widget bars when imported in a notebook. Text bars are all we need.
warnings.filterwarnings("ignore", "IProgress not found")
