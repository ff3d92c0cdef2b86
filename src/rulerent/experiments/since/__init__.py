"""Narrows a sweep to what the changes since a commit can affect."""
