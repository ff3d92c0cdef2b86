"""Measurements: they run trials and return records."""
