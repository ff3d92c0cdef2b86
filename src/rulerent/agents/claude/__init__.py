"""A model of Claude Code's settings and permission rules."""
