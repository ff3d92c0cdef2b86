"""The strings of JSON, YAML and TOML."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.alternatives.spelling import CODED, Char, Spelling, spelt, unescaped
from rulerent.syntax.trees import text, walk_region
from rulerent.syntax.words import word_set

_STRINGS = word_set("string quoted_key plain_scalar single_quote_scalar double_quote_scalar block_scalar")
_ESCAPES = rf"{CODED}|\\[ \t]*\r?\n\s*|\\."
_FOLD = r"[ \t]*\r?\n\s*"
"""YAML's indentation is no part of the string, and text that is put into it breaks the file."""


def data_spellings(source: bytes, root: Node, region: Span) -> Iterator[Spelling]:
    for node in walk_region(root, region, lambda node: node.type in _STRINGS):
        if node.type in _STRINGS:
            chars = _yaml(source, node) if node.type.endswith("scalar") else _quoted(source, node)
            yield Spelling(chars, ("perl", "basic"))


def _quoted(source: bytes, node: Node) -> list[Char]:
    raw = text(node)
    width = 3 if raw.startswith(('"""', "'''")) else 1
    first_break = re.match(r"(?:\r?\n)?", raw[width:])
    inside = Span(node.start_byte + width + (first_break.end() if first_break else 0), node.end_byte - width)
    return spelt(source, inside, _ESCAPES, unescaped) if raw.startswith('"') else spelt(source, inside)


def _yaml(source: bytes, node: Node) -> list[Char]:
    start, end = node.start_byte, node.end_byte
    fold = "\n" if text(node).startswith("|") else " "

    def meaning(raw: str) -> str:
        if raw.isspace():
            return fold
        return "'" if raw == "''" else unescaped(raw)

    if node.type == "block_scalar":
        header = re.match(rb".*\s*", source[start:end])
        end = start + len(source[start:end].rstrip())
        return spelt(source, Span(start + (header.end() if header else 0), end), _FOLD, meaning)
    if node.type == "plain_scalar":
        return spelt(source, Span(start, end), _FOLD, meaning)
    escapes = "''" if node.type == "single_quote_scalar" else _ESCAPES
    return spelt(source, Span(start + 1, end - 1), f"{escapes}|{_FOLD}", meaning)
