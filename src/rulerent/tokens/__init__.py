"""Counting what a text costs."""
