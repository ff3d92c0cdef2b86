"""One line of a log, decoded, and its fields, checked."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO, TypeVar

import msgspec

from rulerent.core.limits import LOG_LINE_SIZE, is_deeper

_T = TypeVar("_T")
Record = dict[str, Any]

LONGEST_LINE = LOG_LINE_SIZE.most
"""A longer line is passed over in pieces, so that it is never in memory."""
_MOST_CONTAINERS = 200_000
"""Decoded, an empty list takes twenty times the room that it takes in the line."""
_DEEPEST = 50
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


class BadLine(Exception):
    """It has no message, since the line may hold a secret."""


def lines_of(file: BinaryIO) -> Iterator[bytes | None]:
    """None stands for a line that is too long."""
    while line := file.readline(LONGEST_LINE):
        if len(line) < LONGEST_LINE or line.endswith(b"\n"):
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(1 << 20)
        yield None


def decode(line: bytes | None) -> Record:
    if line is None or (len(line) > _MOST_CONTAINERS and _containers(line) > _MOST_CONTAINERS):
        raise BadLine
    try:
        return expect(msgspec.json.decode(line), dict)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return _decode_leniently(line)


def _containers(line: bytes) -> int:
    return line.count(b"{") + line.count(b"[")


def _decode_leniently(line: bytes) -> Record:
    """JavaScript writes half of a surrogate pair where it cuts a string short, and editors add a BOM."""
    try:
        text = json.dumps(json.loads(line.decode("utf-8-sig")), ensure_ascii=False)
        return expect(msgspec.json.decode(_HALF_A_PAIR.sub("\ufffd", text)), dict)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        raise BadLine from None


def expect(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise BadLine
    return value


def optional(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def name_in(record: Record, key: str) -> str:
    if not (name := optional(record.get(key))):
        raise BadLine
    return name


def arguments(value: object) -> Record:
    """A tool's input, shallow enough for any later step to walk it by recursion."""
    if is_deeper(value, _DEEPEST):
        raise BadLine
    return expect(value, dict)


def time_of(record: Record) -> float | None:
    try:
        time = datetime.fromisoformat(record["timestamp"])
    except (KeyError, TypeError, ValueError):
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if 1970 < time.year < 9999 else None


def text_of(content: object) -> str:
    """A tool's result, which both agents write as a string or as a list of blocks."""
    if isinstance(content, list):
        return "".join(optional(block.get("text")) or "" for block in content if isinstance(block, dict))
    return optional(content) or ""
