"""The hashes that the ids of cases, and receipts, are made of."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import repeat
from json.encoder import encode_basestring_ascii
from operator import attrgetter

from rulerent.core.case import Case, plain_text

_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def digests_of(cases: Sequence[Case], *fields: str) -> list[str]:
    """For each case, the SHA-256 of `json.dumps([these fields], sort_keys=True, default=str)`."""
    columns = [_written(list(map(attrgetter(field), cases))) for field in fields]
    return [sha256(f"[{row}]".encode()).hexdigest() for row in map(", ".join, zip(*columns, strict=True))]


def _written(values: list[object]) -> Iterator[str]:
    """Setting up an encoder for each value would take most of the time."""
    kinds = set(map(type, values))
    if kinds == {type(None)}:
        return repeat("null", len(values))
    return map(encode_basestring_ascii if all(issubclass(kind, str) for kind in kinds) else _json, values)  # type: ignore[arg-type]


def _json(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, dict) and (text := plain_text(value)) is not None:
        return f'{{"text": {encode_basestring_ascii(text)}}}'
    return _ENCODER.encode(value)
