"""Literal data in one form, whichever language wrote it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.site import NEVER, Edit, Holder
from rulerent.syntax.trees import commas_after, span
from rulerent.syntax.words import looks_like_regex

Kind = Literal["text", "regex", "atom", "list", "tuple", "map", "call", "code"]
"""An atom is a number, a boolean, a null or a name; code is any other expression."""


@dataclass(eq=False)
class Value:
    kind: Kind
    span: Span
    text: str = ""
    items: list["Item"] = field(default_factory=list)
    never: str = f'"{NEVER}"'
    """Source text that can stand in its place and matches nothing."""

    @property
    def is_string(self) -> bool:
        return self.kind in ("text", "regex")

    @property
    def is_collection(self) -> bool:
        return self.kind in ("list", "tuple", "map", "call")

    @property
    def is_regex(self) -> bool:
        return self.kind == "regex" or (self.kind == "text" and looks_like_regex(self.text))

    @property
    def disabled(self) -> Edit:
        return Edit(*self.span, self.never)

    def leaves(self, key: str = "") -> Iterator[tuple[str, "Value"]]:
        """Every scalar within, with the nearest key above it."""
        if self.is_collection:
            for item in self.items:
                yield from item.value.leaves(item.key.text if item.key else key)
        else:
            yield key, self


@dataclass(eq=False)
class Item:
    span: Span
    value: Value
    key: Value | None = None
    member: tuple[Holder, int] | None = None


def comma_separated(
    kind: Kind,
    node: Node,
    parts: list[Node],
    read: Callable[[Node], tuple[Value | None, Value]],
    holder: Holder | None = None,
) -> Value:
    """A collection whose `parts` are set apart by commas. `read` gives a part's key and value."""
    holder = holder or Holder([], [])
    holder.items += map(span, parts)
    holder.separators += commas_after(parts)
    items = []
    for index, part in enumerate(parts):
        key, value = read(part)
        items.append(Item(holder.items[index], value, key, (holder, index)))
    return Value(kind, span(node), items=items)


def compiled(call: Value) -> Value:
    """A call that compiles a literal pattern stands for that pattern."""
    if not call.items or not call.items[0].value.is_string:
        return call
    pattern = call.items[0].value
    return Value("regex", pattern.span, pattern.text, never=pattern.never)
