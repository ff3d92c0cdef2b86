"""A diff of the rules that can go, tested as a whole."""
