"""The strings that a text must hold for a pattern to match it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from rulerent.policies.patterns.outline import Choice, OneOf, Outline, Repeat, Row

Needles = frozenset[str]
"""A text must hold one of them, once it is folded."""

STRANGE = "\1"
"""In a folded text, stands for a character whose other cases an engine may know better than Python."""
GOOD_LENGTH = 3
_MOST_STRINGS = 16
_MOST_NEEDS = 3


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code).lower()[0].upper()[0].lower()[0]
        if unicodedata.category(char) in ("Cn", "Cs"):
            char = STRANGE
        self[code] = char if char.isascii() else chr(2 + ord(char) % 126).lower()
        return self[code]


_FOLDING = _Folding()


def folded(text: str) -> str:
    """ASCII, one character for each. Two that any engine takes for cases of one letter become the same."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def needs_of(outline: Outline) -> list[Needles]:
    """A text must meet each. The likeliest to rule it out come first."""
    needs = sorted(set(_read(outline).all_needs()), key=_worth, reverse=True)
    good = [one for one in needs if min(map(len, one)) >= GOOD_LENGTH]
    return good[:_MOST_NEEDS] or needs[:1]


def meeting(needs: list[Needles], texts: Sequence[str], places: Sequence[int]) -> Sequence[int]:
    """Those of the places whose text, which is folded, meets each need."""
    for needles in needs:
        holds_one = re.compile("|".join(map(re.escape, sorted({*needles, STRANGE})))).search
        places = [at for at in places if holds_one(texts[at])]
    return places


class _Reading(NamedTuple):
    strings: Needles | None
    """All that it can match, where that is little."""
    needs: tuple[Needles, ...] = ()

    def all_needs(self) -> tuple[Needles, ...]:
        return (*self.needs, self.strings) if self.strings and "" not in self.strings else self.needs


_UNKNOWN = _Reading(None)


def _worth(needles: Needles) -> tuple[int, int, list[str]]:
    return min(map(len, needles)), -len(needles), sorted(needles)


def _read(outline: Outline) -> _Reading:
    match outline:
        case str():
            return _UNKNOWN if STRANGE in folded(outline) else _Reading(frozenset([folded(outline)]))
        case OneOf(chars):
            return _Reading(chars) if chars and len(chars) <= 2 else _UNKNOWN
        case Repeat(body, least, _):
            return _Reading(None, _read(body).all_needs()) if least else _UNKNOWN
        case Choice(branches):
            return _either([_read(branch) for branch in branches])
        case Row(parts):
            return _in_a_row([_read(part) for part in parts])


def _either(branches: list[_Reading]) -> _Reading:
    strings = frozenset(text for branch in branches for text in branch.strings or ())
    if all(branch.strings for branch in branches) and len(strings) <= _MOST_STRINGS:
        return _Reading(strings)
    if not all(branch.all_needs() for branch in branches):
        return _UNKNOWN
    best = (max(branch.all_needs(), key=_worth) for branch in branches)
    return _Reading(None, (frozenset[str]().union(*best),))


def _in_a_row(parts: list[_Reading]) -> _Reading:
    run, needs, is_whole = frozenset([""]), list[Needles](), True
    for part in parts:
        needs += part.needs
        if part.strings and len(run) * len(part.strings) <= _MOST_STRINGS:
            run = frozenset(head + tail for head in run for tail in part.strings)
        else:
            needs += _Reading(run).all_needs()
            run, is_whole = part.strings or frozenset([""]), False
    whole = _Reading(run, tuple(needs))
    return whole if is_whole else _Reading(None, whole.all_needs())
