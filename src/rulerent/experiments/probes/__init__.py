"""Checking probes, and drafting them."""
