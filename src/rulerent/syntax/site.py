"""What a language reports about a file: where its rules are, and how each can be taken out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulerent.core.rule import Direction, Shape, Span

NEVER = "rulerent_removed_this_rule"
"""Stands in for a pattern. It means the same as a regex of any dialect, a glob and a literal."""

MARKS_VARIABLE = "RULERENT_MARKS"
"""Names the file to which watched code appends its marks."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


class Insertion(NamedTuple):
    """Text that a trial puts into a rule which stays."""

    file: str
    at: int
    text: str


@dataclass(eq=False)
class Holder:
    """A run of items, any of which can be deleted."""

    items: list[Span]
    separators: list[Span | None]
    """The comma, newline or space that follows each item."""
    blanks: frozenset[int] = frozenset()
    """Items that say nothing: empty lines and comments."""
    trailing_separator: bool = True
    own_lines: bool = True
    """Whether a line that a deletion leaves blank goes too. Inside a string, white space is content."""
    lone_item_needs_comma: bool = False
    when_empty: tuple[Edit, ...] = ()


@dataclass(eq=False)
class Watch:
    """Text to put around a span so that running it leaves a mark. `{mark}` in the text is the mark."""

    span: Span
    before: str
    after: str = ""


@dataclass(eq=False)
class Site:
    """One rule, before it has an id."""

    span: Span
    shape: Shape
    name: str | None = None
    scopes: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    direction: Direction = Direction.UNCLEAR
    kin: str = ""
    member: tuple[Holder, int] | None = None
    """Set when it is taken out by deleting it from a holder."""
    disable: tuple[Edit, ...] = ()
    """Edits that make it unable to match, for where it cannot be deleted."""
    parts: tuple["Site", ...] = ()
    """Set when it is taken out by taking these out."""
    watch: Watch | None = None
    dead: str | None = None


@dataclass(eq=False)
class Handler:
    """Code that catches exceptions, and so can make a crash look like an answer."""

    watch: Watch
    guards_decision: bool


@dataclass
class Survey:
    sites: list[Site] = field(default_factory=list)
    handlers: list[Handler] = field(default_factory=list)


class Coverage:
    """The bytes of a file that rules take up."""

    def __init__(self, size: int, sites: Iterable[Site]) -> None:
        self._taken = bytearray(size + 1)
        self.add(sites)

    def add(self, sites: Iterable[Site]) -> None:
        for start, end in (site.span for site in sites):
            self._taken[start:end] = b"\1" * (end - start)

    def touches(self, span: Span) -> bool:
        return self._taken.find(1, *span) >= 0


def disjoint(sites: Iterable[Site]) -> list[Site]:
    """In file order, without those that lie inside an earlier one."""
    kept: list[Site] = []
    for site in sorted(sites, key=lambda site: (site.span.start, -site.span.end)):
        if not kept or not kept[-1].span.overlaps(site.span):
            kept.append(site)
    return kept
