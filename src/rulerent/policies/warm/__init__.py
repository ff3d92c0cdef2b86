"""Warm hooks: Python starts once, and is forked for each trial."""
