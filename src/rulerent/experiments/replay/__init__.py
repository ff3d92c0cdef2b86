"""Runs the calls in an agent's logs through today's rules."""
