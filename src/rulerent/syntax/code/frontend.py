"""What differs between Python and JavaScript."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax.site import Watch
from rulerent.syntax.values import Value


class Arm(NamedTuple):
    """One `case` of a `match` or `switch`."""

    node: Node
    subject: Node
    label: Node
    body: list[Node]


class Catch(NamedTuple):
    """A broad exception handler."""

    guarded: Node
    body: Node
    watch: Watch


@dataclass(frozen=True)
class Frontend:
    false: str
    true: str
    value: Callable[[Node], Value]
    arms: Callable[[Node], Iterator[Arm]]
    catches: Callable[[Node], Iterator[Catch]]
    watch: Callable[[Node, bool], Watch]
    """Marks when an expression's truth differs from the given one, and keeps its value."""
