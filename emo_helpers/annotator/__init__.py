"""The annotator: text in, documents out, with onnxruntime and tokenizers. It never imports torch."""
