"""A string's characters, each with the place where the file spells it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rulerent.core.rule import Span
from rulerent.syntax.patterns.readings import HOLE

Dialect = Literal["perl", "javascript", "extended", "basic", "glob"]

_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "b": "\b", "a": "\a"}
CODED = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}"


class Char(NamedTuple):
    value: str
    start: int
    end: int
    inert: bool = False
    """Quoted so that it is no operator, whatever it is."""
    writable: bool = True
    """False outside the quotes, where text cannot be put in."""


@dataclass(frozen=True)
class Spelling:
    chars: list[Char]
    dialects: tuple[Dialect, ...]
    certain: bool = False
    """The code around it shows that it is read in its one dialect. Else it may be no regex at all."""
    verbose: bool = False

    @property
    def text(self) -> str:
        return "".join(char.value for char in self.chars)


def hole(region: Span, writable: bool = True) -> Char:
    """Text that the program fills in."""
    return Char(HOLE, *region, inert=True, writable=writable)


def pieces(source: bytes, region: Span, pattern: str) -> Iterator[tuple[str, Span]]:
    """The region cut into matches of `pattern`, and single characters between them."""
    at = region.start
    content = source[region.start : region.end].decode(errors="surrogateescape")
    for found in re.finditer(f"(?s){pattern}|.", content):
        end = at + len(found[0].encode(errors="surrogateescape"))
        yield found[0], Span(at, end)
        at = end


def spelt(
    source: bytes, region: Span, escapes: str = "(?!)", meaning: Callable[[str], str] = str
) -> list[Char]:
    """`meaning` gives the one character, or none, that a match of `escapes` stands for."""
    values = (
        (meaning(raw) if len(raw) > 1 else raw, place) for raw, place in pieces(source, region, escapes)
    )
    return [Char(value, *place) for value, place in values if value]


def unescaped(escape: str) -> str:
    """What a backslash escape means in the languages that took theirs from C."""
    body = escape[1:]
    if body[0] in "\r\n" or (len(body) > 1 and body.isspace()):
        return ""
    if len(body) > 1 and body[0] in "xuU":
        return chr(int(body[1:].strip("{}"), 16))
    if re.fullmatch("[0-7]+", body):
        return chr(int(body, 8))
    return _CONTROLS.get(body, body)
