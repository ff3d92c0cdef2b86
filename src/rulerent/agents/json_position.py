"""The line on which a value stands in a JSON document, for error messages."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

JsonPath = tuple[str | int, ...]

_BETWEEN = re.compile(r"[\s,:]*")


def line_of(text: str, path: JsonPath) -> int:
    """`text` is valid JSON. A value that is missing gets the line of what should hold it."""
    return _line(text, _start(text, path))


def item_lines(text: str, path: JsonPath) -> list[int]:
    """The line of each item of the list at `path`."""
    return [_line(text, start) for _, start in _members(text, _start(text, path))]


def _start(text: str, path: JsonPath) -> int:
    at = _skip(text, 0)
    for step in path:
        at = _starts(text, at).get(step, at)
    return at


def _line(text: str, at: int) -> int:
    return bisect_left(_line_ends(text), at) + 1


@lru_cache(maxsize=4)
def _line_ends(text: str) -> list[int]:
    return [found.start() for found in re.finditer("\n", text)]


@lru_cache(maxsize=32)
def _starts(text: str, start: int) -> dict[str | int, int]:
    """Kept, or asking for each of a file's entries would read the whole file each time."""
    return dict(_members(text, start))


def _members(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """The key or index of each member of the value at `start`, with where the member's value begins."""
    if text[start] not in "{[":
        return
    decode = json.JSONDecoder().raw_decode
    at, index = _skip(text, start + 1), 0
    while text[at] not in "}]":
        key: str | int = index
        if text[start] == "{":
            key, end = decode(text, at)
            at = _skip(text, end)
        yield key, at
        at, index = _skip(text, decode(text, at)[1]), index + 1


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
