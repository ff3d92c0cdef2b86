"""Rows that are all alike and all plain, made into cases a field at a time."""

from collections import deque
from collections.abc import Iterable
from dataclasses import fields
from itertools import repeat
from operator import itemgetter
from typing import Any

from rulerent.core.case import Case, plain_text
from rulerent.corpus.fields import plain_keys
from rulerent.corpus.labels import WORDS
from rulerent.corpus.source import Block


def plain_cases(block: Block, file: str) -> list[Case] | None:
    """None if a row needs a closer look."""
    rows, names = block.rows, tuple(block.rows[0])
    keys = plain_keys(names)
    if keys is None or set(map(tuple, rows)) != {names}:
        return None
    inputs, labels, ids, families = (list(map(itemgetter(key), rows)) if key else [""] for key in keys)
    texts: list[Any] = [plain_text(one) if type(one) is dict else one for one in inputs]
    if any(set(map(type, column)) != {str} for column in (texts, labels, ids, families)):
        return None
    if not (all(map(str.strip, texts)) and set(labels) <= WORDS.keys() and "".join(ids + families).isascii()):
        return None
    return _cases(
        len(rows),
        id=map(str.strip, ids) if keys.id else repeat(""),
        input=inputs,
        label=map(WORDS.get, labels),
        file=repeat(file),
        line=range(block.line, block.line + len(rows)),
        family=[one.strip() or None for one in families] if keys.family else repeat(None),
    )


def _cases(number: int, **columns: Iterable[Any]) -> list[Case]:
    """The constructor of a frozen dataclass would take longer than all the rest of reading."""
    cases = list(map(object.__new__, repeat(Case, number)))
    for field in fields(Case):
        values = columns.get(field.name, repeat(field.default))
        deque(map(getattr(Case, field.name).__set__, cases, values), maxlen=0)
    return cases
