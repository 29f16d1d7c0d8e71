"""Characters and speakers: fitting their small scorers, and measuring them beside a simple rule."""
