"""The string comparisons of a `[ ]`, `[[ ]]` or `test`."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.shell import nodes
from rulerent.syntax.trees import span, text, walk

_OPERATORS = ("=", "==", "!=", "=~")


@dataclass(frozen=True)
class Comparison:
    left: Span
    operator: str
    right: Span


def comparisons(test: Node) -> Iterator[Comparison]:
    """The grammar does not show where an operand ends, so the right one is read from the text."""
    source = test.text or b""
    for node in walk(test) if nodes.is_test(test) else ():
        for operator in node.children:
            sign = text(operator) if operator.type == "word" and node == test else operator.type
            if sign in _OPERATORS and (left := operator.prev_sibling):
                while left.type in ("binary_expression", "unary_expression"):
                    left = left.children[-1]
                rest = source[operator.end_byte - test.start_byte :].lstrip()
                word = nodes.split_unquoted(rest.decode(errors="surrogateescape"), nodes.BLANK)[0]
                start = test.end_byte - len(rest)
                end = start + len(word.encode(errors="surrogateescape"))
                yield Comparison(span(left), sign, Span(start, end))
