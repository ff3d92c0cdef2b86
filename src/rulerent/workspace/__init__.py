"""Scratch copies of a project, and the processes that run in them."""
