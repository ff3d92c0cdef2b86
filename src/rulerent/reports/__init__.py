"""Records, rendered for people and programs."""
