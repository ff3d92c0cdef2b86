"""Holds a project to its rulerent.lock."""
