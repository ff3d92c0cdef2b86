"""A shell command line as plain data. Nothing is expanded and nothing runs."""

from rulerent.syntax.commands.line import Command, Feature, Line, Redirect, Word
from rulerent.syntax.commands.parser import parse_line

__all__ = ["Command", "Feature", "Line", "Redirect", "Word", "parse_line"]
