"""From a pattern, texts that it matches. Every text is inert: none is ever run."""
