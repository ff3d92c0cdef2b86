"""Sweeps a scanner, whose engine answers the whole corpus in one run."""
