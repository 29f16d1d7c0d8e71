"""The papers' figures beside ours: tables, plots and the scorecard."""
