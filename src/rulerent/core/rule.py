"""A span of a config file that can be taken out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """Byte offsets into a file's UTF-8 text."""

    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Direction(StrEnum):
    """Which way a rule pushes a decision. It chooses what to try together, and never gives a verdict."""

    FLAG = "flag"
    ASK = "ask"
    ALLOW = "allow"
    REWRITE = "rewrite"
    UNCLEAR = "unclear"

    @property
    def flags(self) -> bool:
        return self in (Direction.FLAG, Direction.ASK)

    @property
    def opposite(self) -> "Direction":
        if self.flags:
            return Direction.ALLOW
        return Direction.FLAG if self is Direction.ALLOW else self


Shape = Literal["entry", "constant", "branch", "line", "file", "region"]


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    file: str
    span: Span
    line: int
    end_line: int
    text: str
    shape: Shape
    scopes: tuple[str, ...]
    """The functions, variables and keys around it, outermost first."""
    patterns: tuple[str, ...]
    """What it seems to look for: regexes, globs or literals."""
    direction: Direction
    kin: str
    """Shared by rules that the same code reads in the same way, and that so push the same way."""
    mark: str | None
    """The mark that a watched run leaves when the rule's condition holds."""
    dead: str | None
    """Why it can never fire, where its text alone shows that."""
