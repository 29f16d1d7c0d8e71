"""What the notebooks use: corpora, models, metrics, runs and plots. Needs the `lab` extra."""
