"""Inputs generated from a rule's pattern, and tried with the rule and without it."""
