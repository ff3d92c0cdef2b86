"""Finding the rules of a file, and taking them out."""
