"""The annotators on real prose: comments, tales and novels labelled by people, and model-labelled passages."""
