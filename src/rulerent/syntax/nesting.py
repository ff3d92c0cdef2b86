"""Refuses a file that is nested too deeply for its grammar, or for the code that walks its tree."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from rulerent.core.errors import InputError
from rulerent.core.limits import INDENTATION, SYNTAX_NESTING, YAML_LINES
from rulerent.syntax.languages import Language
from rulerent.syntax.trees import is_tractable, parse

_PYTHON_INDENT = re.compile(rb"(?<![^\r\n])[ \t\f]*(?:\\\r?\n[ \t\f]*)*")
_YAML_OPENER = re.compile(rb"(?<![^\r\n])([ \t]*)((?:[-?:](?:[ \t]+|(?![^\r\n])))*)([^\r\n]*:)?")


@contextmanager
def within_limits(path: str, language: Language | None, source: bytes) -> Iterator[None]:
    """Stands around whatever looks for rules in the source."""
    if language and language.grammar:
        # These grammars keep each open indentation in a buffer of fixed size, and crash when it is full.
        if language.grammar == "python":
            INDENTATION.check(len(set(_PYTHON_INDENT.findall(source))), path)
        elif language.grammar == "yaml":
            INDENTATION.check(len(set(_yaml_columns(source))), path)
            # This one counts lines in 16 bits, and loses its way beyond them.
            YAML_LINES.check(max(source.count(b"\n"), source.count(b"\r")), path)
        if language.grammar == "bash" and not is_tractable(language.grammar, source):
            message = "the grammar gets lost in it, so its rules are unknown. Check it with `bash -n`."
            raise InputError(message, slug="bad-rule-file", file=path)
        if node := _too_deep(parse(language.grammar, source)):
            raise SYNTAX_NESTING.error(None, path, node.start_point.row + 1)
    try:
        yield
    except RecursionError:
        message = (
            "a value in it passes through too many variables and functions to be followed, so its rules are "
            "unknown. Shorten that chain, or move the rules to a file of their own."
        )
        raise InputError(message, slug="over-limit", file=path) from None


def _yaml_columns(source: bytes) -> Iterator[int]:
    """Where a list or a map may start."""
    for indent, signs, key in set(_YAML_OPENER.findall(source)):
        yield from (len(indent) + sign.start() for sign in re.finditer(rb"\S", signs))
        if key:
            yield len(indent) + len(signs)


def _too_deep(root: Node) -> Node | None:
    stack = [(root, SYNTAX_NESTING.most)]
    while stack:
        node, room = stack.pop()
        if room < 0:
            return node
        if node.descendant_count > room:
            # A chain of `else if` nests in the tree, but is walked without recursion.
            stack += (
                (child, room - ("else_clause" not in (node.type, child.type)))
                for child in node.named_children
            )
    return None
