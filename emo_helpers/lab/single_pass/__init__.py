"""One network, read once over a window of sentences, for sentence labels, units and experiencers."""
