"""Label sentences by prompting a language model, through any OpenAI-compatible server."""
