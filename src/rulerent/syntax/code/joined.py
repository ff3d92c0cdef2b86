"""A string that is put together with `+`."""

from collections.abc import Callable

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.trees import span, text, walk
from rulerent.syntax.values import Value


def joined_string(node: Node, read: Callable[[Node], Value]) -> Value | None:
    """`START + "sudo"` reads as `{START}sudo`: what is not spelled out stays as a hole in the pattern."""
    if not is_sum(node):
        return None
    values = [(part, read(part)) for part in operands(node, is_sum)]
    content = "".join(
        value.text if value.is_string else f"{{{nodes.last_name(part) or '_'}}}" for part, value in values
    )
    strings = [value for _, value in values if value.is_string]
    if len(strings) < len(values) and not words.has_words(content):
        return None
    return Value("text", span(node), content, never=strings[0].never)


def operands(node: Node, is_joint: Callable[[Node], bool]) -> list[Node]:
    """What a chain of joints puts together, or the node itself."""
    found = walk(node, lambda one: not is_joint(one))
    return [one for one in found if not is_joint(one) and one.type not in ("comment", "line_continuation")]


def is_sum(node: Node) -> bool:
    return (
        node.type in ("binary_operator", "binary_expression") and text(nodes.field(node, "operator")) == "+"
    )
