"""Files in, annotations out: what `emo annotate` reads and writes."""
