"""Users' own labels: scoring a model against them, adapting it, and judging labels. It needs the base install alone."""
