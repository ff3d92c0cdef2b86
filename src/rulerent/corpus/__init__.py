"""Labelled cases, and the files that hold them."""
