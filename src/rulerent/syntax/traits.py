"""The fields of an entry that may make it push another way than its neighbours."""

import re
from collections import defaultdict
from typing import NamedTuple

from rulerent.syntax import words

_HANDFUL = 6
"""Each distinct trait costs a trial a case. A policy has no more actions than this."""
_WEIGHT_KEY = re.compile(r"weight|score|points|confidence|entropy")
_NUMBER = re.compile(r"[-+]?\d[\d.]*")


class Tag(NamedTuple):
    """A field that is not understood."""

    column: str
    """Its key, or else its place in the entry."""
    text: str
    may_be_name: bool


def traits_of(entries: list[list[Tag]]) -> list[tuple[str, ...]]:
    """For each entry of a table, those of its tags that could be the code for an action."""
    columns: dict[str, list[str]] = defaultdict(list)
    for tag in (tag for tags in entries for tag in tags):
        columns[tag.column].append(tag.text)
    weights = {column for column, texts in columns.items() if _are_weights(column, texts)}
    names = {column for column, texts in columns.items() if _are_names(texts)}

    def trait(tag: Tag) -> str | None:
        if tag.column in weights:
            return f"{tag.column}{_sign(tag.text)}"
        return None if tag.may_be_name and tag.column in names else f"{tag.column}={tag.text}"

    return [tuple(filter(None, map(trait, tags))) for tags in entries]


def field_traits(fields: list[str]) -> tuple[str, ...]:
    """The severities and digits among the fields of a rule that is one string: `mkfs|high`."""
    codes = (field for field in fields if words.is_severity(field) or re.fullmatch(r"-?\d", field))
    return tuple(codes) if len(fields) > 1 else ()


def _are_weights(column: str, texts: list[str]) -> bool:
    if not all(map(_NUMBER.fullmatch, texts)):
        return False
    return bool(_WEIGHT_KEY.search(column)) or len(set(texts)) > _HANDFUL or "." in "".join(texts)


def _are_names(texts: list[str]) -> bool:
    return len(set(texts)) > max(_HANDFUL, len(texts) * 3 // 4)


def _sign(number: str) -> str:
    if not number.strip("+-0."):
        return "0"
    return "-" if number.startswith("-") else "+"
