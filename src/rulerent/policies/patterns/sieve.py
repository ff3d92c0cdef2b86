"""A second prefilter, for patterns whose needles let much through: Hyperscan, run on their outlines."""

from array import array
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from rulerent.policies.patterns.outline import ANYTHING, Choice, OneOf, Outline, Repeat, Row

_LONGEST_REPEAT = 64
_LARGEST = 250
"""Hyperscan can take minutes to compile a larger outline, and nothing can interrupt it."""


class Sieve:
    """It sifts ASCII texts only, on which no engine's idea of Unicode matters. Others always pass."""

    def __init__(self, outlines: Mapping[int, Outline]) -> None:
        """Takes no outline if the extra `fast` is missing."""
        self.taken: list[int] = []
        fit = {key: one for key, one in outlines.items() if _width(one) and _size(one) <= _LARGEST}
        sources = {key: _source(one).encode() for key, one in fit.items()}
        try:
            self._library: Any = import_module("hyperscan") if sources else None
        except ImportError:
            return
        self._database = self._compiled(sources)
        if self._database is None:
            sources = {key: source for key, source in sources.items() if self._compiled({key: source})}
            self._database = self._compiled(sources)
        self.taken = list(sources) if self._database else []

    def passing(self, texts: Sequence[str]) -> dict[int, "array[int]"]:
        """For each outline that it took, the texts that may match."""
        found = {key: array("I") for key in self.taken}

        def note(key: int, start: int, end: int, flags: int, place: int) -> None:
            found[key].append(place)

        for place, text in enumerate(texts if found else ()):
            if text.isascii():
                self._database.scan(text.encode(), note, 0, place)
            else:
                for places in found.values():
                    places.append(place)
        return found

    def _compiled(self, sources: Mapping[int, bytes]) -> Any:
        if not sources:
            return None
        library = self._library
        flags = library.HS_FLAG_CASELESS | library.HS_FLAG_DOTALL | library.HS_FLAG_SINGLEMATCH
        try:
            database = library.Database()
            database.compile(expressions=list(sources.values()), ids=list(sources), flags=flags)
        except library.error:
            return None
        return database


def _source(outline: Outline) -> str:
    match outline:
        case str():
            return "".join(_escaped(char) if char.isascii() else "." for char in outline)
        case OneOf(chars):
            return f"[{''.join(map(_escaped, sorted(chars)))}]" if chars else "."
        case Row(parts):
            return "".join(map(_source, parts))
        case Choice(branches):
            return f"(?:{'|'.join(map(_source, branches))})"
        case Repeat(body, least, most):
            # An upper bound is slow to compile, and rules out little.
            is_exact = most == 1 or (least == most and least <= _LONGEST_REPEAT)
            inside = _source(body) or _source(ANYTHING)
            return f"(?:{inside}){{{min(least, _LONGEST_REPEAT)},{most if is_exact and most else ''}}}"


def _escaped(char: str) -> str:
    return f"\\x{ord(char):02x}"


def _width(outline: Outline) -> int:
    """The fewest characters that it matches."""
    match outline:
        case str():
            return len(outline)
        case OneOf():
            return 1
        case Row(parts):
            return sum(map(_width, parts))
        case Choice(branches):
            return min(map(_width, branches))
        case Repeat(body, least, _):
            return least * _width(body)


def _size(outline: Outline) -> int:
    """Its characters, once the repeats are written out."""
    match outline:
        case Row(parts) | Choice(parts):
            return sum(map(_size, parts))
        case Repeat(body, least, _):
            return max(1, min(least, _LONGEST_REPEAT)) * max(1, _size(body))
        case _:
            return _width(outline)
