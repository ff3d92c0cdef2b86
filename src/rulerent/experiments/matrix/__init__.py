"""Sweeps a list of patterns: every verdict follows from which rules match which cases."""
