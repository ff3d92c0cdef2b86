"""Parsing with tree-sitter, and walking what it gives."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Tree

from rulerent.core.rule import Span


@cache
def _language(grammar: str) -> Language:
    package, _, function = grammar.partition(":")
    return Language(getattr(import_module(f"tree_sitter_{package}"), function or "language")())


def parse(grammar: str, source: bytes) -> Node:
    return Parser(_language(grammar)).parse(source).root_node


class Reparser:
    """Parses variants of one text, reusing the tree wherever they agree with it."""

    def __init__(self, grammar: str, source: bytes) -> None:
        self._language, self._source = _language(grammar), source
        self._tree: Tree = Parser(self._language).parse(source)

    def has_error(self, variant: bytes, changed: Span) -> bool:
        """`changed` is the part of the original outside which the variant is the same."""
        new_end = changed.end + len(variant) - len(self._source)
        tree = self._tree.copy()
        points = _point(variant, changed.start), _point(self._source, changed.end), _point(variant, new_end)
        tree.edit(changed.start, changed.end, new_end, *points)
        parser = Parser(self._language)
        # Reuse can differ from a fresh parse in how it recovers, so an error is confirmed from scratch.
        return parser.parse(variant, tree).root_node.has_error and parser.parse(variant).root_node.has_error


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def walk(node: Node, stop: Callable[[Node], bool] | None = None) -> Iterator[Node]:
    """The node and all named nodes below it, in file order. A node that `stop` accepts is not entered."""
    stack = [node]
    while stack:
        current = stack.pop()
        yield current
        if not (stop and stop(current)):
            stack += reversed(current.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    current = node.parent
    while current:
        yield current
        current = current.parent


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def span(node: Node) -> Span:
    """Without the comments and blank lines that some grammars count to the end of a block."""
    last = node
    while kept := [child for child in last.children if child.type != "comment"]:
        if (
            last.children[-1].end_byte < last.end_byte
            and (last.text or b"")[last.children[-1].end_byte - last.start_byte :].strip()
        ):
            break
        last = kept[-1]
    trailing = len(last.text or b"") - len((last.text or b"").rstrip())
    return Span(node.start_byte, max(node.start_byte, last.end_byte - trailing))


def comma_after(node: Node) -> Span | None:
    following = node.next_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    return span(following) if following and following.type == "," else None


def error_lines(root: Node) -> list[int]:
    """Where the grammar could not follow the text."""
    lines, stack = [], [root]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            lines.append(node.start_point.row + 1)
        elif node.has_error:
            stack += node.children
    return sorted(lines)
