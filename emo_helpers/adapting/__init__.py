"""Users' own labels: `emo evaluate` and `emo train`. They need the base install alone."""
