"""The training loop, pretrained encoders, and the sequence classifier of both papers."""
