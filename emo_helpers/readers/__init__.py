"""Users' files to texts and sheets."""
