"""A condition as its `and`, `or` and `not`."""

from collections.abc import Iterator

from tree_sitter import Node

from rulerent.syntax.code.nodes import as_comparison, field, unwrap
from rulerent.syntax.trees import children, text


def is_negative(term: Node) -> bool:
    comparison = as_comparison(term)
    return bool(comparison and comparison.is_negative)


def is_logical(node: Node) -> bool:
    is_binary = node.type in ("boolean_operator", "binary_expression")
    return is_binary and text(field(node, "operator")) in ("and", "or", "&&", "||")


def conjuncts(condition: Node) -> list[Node]:
    """The parts that must all hold."""
    node = unwrap(condition)
    if is_logical(node) and text(field(node, "operator")) in ("and", "&&"):
        return [part for operand in children(node) for part in conjuncts(operand)]
    return [node]


def is_negation(node: Node) -> bool:
    return node.type == "not_operator" or (
        node.type == "unary_expression" and text(field(node, "operator")) == "!"
    )


def terms(node: Node, negated: bool = False) -> Iterator[tuple[Node, bool]]:
    """The operands of a condition's `and`, `or` and `not`, each with whether it stands under a `not`."""
    node = unwrap(node)
    if is_negation(node):
        yield from terms(children(node)[0], not negated)
    elif is_logical(node):
        for operand in children(node):
            yield from terms(operand, negated)
    else:
        yield node, negated
