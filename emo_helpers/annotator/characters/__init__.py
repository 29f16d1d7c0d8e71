"""From the mentions that the network tags to a text's characters, its speech and its speakers."""
