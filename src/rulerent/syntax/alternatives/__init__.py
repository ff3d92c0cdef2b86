"""The alternatives of a rule's patterns, and how each is switched off where it is written."""
