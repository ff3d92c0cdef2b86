"""Rules in shell scripts."""
