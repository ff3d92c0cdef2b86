"""Keeps outcomes from one sweep to the next."""
