"""A sweep in shares, one for each machine, and the joining of what they saw."""
