"""Mutation testing for AI agent config."""
