"""The places where a program goes one of two ways on a condition."""

from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax.code import logic, nodes
from rulerent.syntax.code.nodes import field
from rulerent.syntax.trees import children, text


class Fork(NamedTuple):
    node: Node
    condition: Node
    body: Node
    otherwise: Node | None
    on_failure: bool = False
    """The body runs when the condition fails: `test || block()`."""


def as_branch(node: Node) -> Fork | None:
    """An `if` or `elif`, with the plain `else` that directly follows it."""
    if node.type not in nodes.BRANCHES:
        return None
    condition, body = field(node, "condition"), field(node, "consequence")
    following = node.next_named_sibling if node.type == "elif_clause" else field(node, "alternative")
    other = children(following)[:1] if following and following.type == "else_clause" else []
    otherwise = other[0] if other and other[0].type != "if_statement" else None
    return Fork(node, condition, body, otherwise) if condition and body else None


def as_choice(node: Node) -> Fork | None:
    """A conditional expression, or a statement such as `test && block()`."""
    parts = children(node)
    if node.type == "ternary_expression" and len(parts) == 3:
        return Fork(node, parts[0], parts[1], parts[2])
    if node.type == "conditional_expression" and len(parts) == 3:
        return Fork(node, parts[1], parts[0], parts[2])
    if logic.is_logical(node) and node.parent and node.parent.type == "expression_statement":
        return Fork(node, parts[0], parts[-1], None, text(field(node, "operator")) in ("or", "||"))
    return None
