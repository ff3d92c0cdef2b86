"""Parsing with tree-sitter, and walking what it gives."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

from tree_sitter import Language, Node, Parser, Tree

from rulerent.core.rule import Span

_SHORT = 10_000
_CHUNK = 1024
_MOST_PASSES = 200


@cache
def _language(grammar: str) -> Language:
    package, _, function = grammar.partition(":")
    return Language(getattr(import_module(f"tree_sitter_{package}"), function or "language")())


def parse(grammar: str, source: bytes) -> Node:
    return Parser(_language(grammar)).parse(source).root_node


def is_tractable(grammar: str, source: bytes) -> bool:
    """False for a long text, such as a run of brackets, that the grammar reads over again at each step."""
    if len(source) <= _SHORT:
        return True
    reads = _MOST_PASSES * len(source) // _CHUNK

    def read(offset: int, _: object) -> bytes:
        nonlocal reads
        reads -= 1
        return source[offset : offset + _CHUNK] if reads > 0 else b""

    Parser(_language(grammar)).parse(read)
    return reads > 0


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


def walk_region(node: Node, region: Span, stop: Callable[[Node], bool] | None = None) -> Iterator[Node]:
    """As `walk`, but only the nodes that overlap the region."""
    stack = [node] if region.overlaps(extent(node)) else []
    while stack:
        current = stack.pop()
        yield current
        if not (stop and stop(current)):
            inner = current.named_children
            first = bisect_right(inner, region.start, key=lambda child: child.end_byte)
            stack += reversed(
                inner[first : bisect_left(inner, region.end, key=lambda child: child.start_byte)]
            )


def ancestors(node: Node) -> Iterator[Node]:
    current = node.parent
    while current:
        yield current
        current = current.parent


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def extent(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def span(node: Node) -> Span:
    """Its extent, without the comments and blank lines that some grammars count to the end of a block."""
    last = node
    while kept := next((child for child in reversed(last.children) if child.type != "comment"), None):
        if (
            last.children[-1].end_byte < last.end_byte
            and (last.text or b"")[last.children[-1].end_byte - last.start_byte :].strip()
        ):
            break
        last = kept
    trailing = len(last.text or b"") - len((last.text or b"").rstrip())
    return Span(node.start_byte, max(node.start_byte, last.end_byte - trailing))


def commas_after(parts: list[Node]) -> list[Span | None]:
    """The comma that follows each of these siblings. To ask each for its next sibling would be quadratic."""
    holder = parts[0].parent if parts else None
    siblings = [child for child in holder.children if child.type != "comment"] if holder else []
    commas = {one.id: span(following) for one, following in pairwise(siblings) if following.type == ","}
    return [commas.get(part.id) for part in parts]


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
