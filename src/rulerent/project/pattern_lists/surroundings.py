"""What stands around a regex within its entry, in Python or JavaScript."""

from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.project.pattern_lists.data import is_accounted_for
from rulerent.syntax.code.nodes import MEMBERS, as_call, field
from rulerent.syntax.trees import ancestors, children, text
from rulerent.syntax.words import word_set

_COMPILERS = ("compile", "RegExp")
_KEEPERS = word_set("compile dict append add insert extend push unshift")


def _around(literal: Node, entry: Span) -> list[Node]:
    def is_inside(node: Node) -> bool:
        return entry.start <= node.start_byte and node.end_byte <= entry.end

    return list(takewhile(is_inside, ancestors(literal)))


def changing_call(literal: Node, entry: Span) -> str | None:
    """A function such as `re.escape`, which may make another regex of it. A class only holds it."""
    names = (call.name for node in _around(literal, entry) if (call := as_call(node)))
    return next((name for name in names if name not in _KEEPERS and not name[:1].isupper()), None)


def unapplied(literal: Node, entry: Span) -> Iterator[str]:
    """The flags and fields beside it that may change where it matches."""
    inner = literal
    for node in _around(literal, entry):
        call = as_call(node.parent) if node.parent else None
        if not (call and call.name in _COMPILERS) and not as_call(node):
            yield from filter(None, (_condition(one) for one in children(node) if one != inner))
        inner = node


def _condition(node: Node) -> str | None:
    if node.type in ("pair", "keyword_argument"):
        name, value = (text(part).strip("'\"") for part in (field(node, "key", "name"), field(node, "value")))
        return None if is_accounted_for(name.lower(), value) else name
    is_flag = text(node).startswith(("re.", "regex.")) and node.type in (*MEMBERS, "binary_operator")
    return text(node) if is_flag or node.type in ("true", "false") else None
