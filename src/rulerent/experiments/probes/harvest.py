"""Finds the drafts in a model's reply, however it wraps them."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rulerent.corpus.probes.text_tests import said

Entry = dict[str, Any]
_LONGEST = 100_000
_MOST_STARTS = 500
_FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)
_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]|\\.)*+"?|,(?=\s*[\]}])', re.DOTALL)


def harvest(reply: str) -> list[Entry]:
    """Each table that has `ask` or `unfit`. The whole ones of a list that was cut off count too."""
    text = said(reply)[:_LONGEST].encode(errors="replace").decode()
    with suppress(RecursionError):
        return list(_entries(list(_toml(text)))) or list(_entries(list(_json(text))))
    return []


def _toml(text: str) -> Iterator[object]:
    for block in _FENCED.findall(text) or [text[max(text.find("[[probe]]"), 0) :]]:
        with suppress(tomllib.TOMLDecodeError):
            yield tomllib.loads(block)


def _json(text: str) -> Iterator[object]:
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_STARTS):
        if (position := text.find("{", position)) < 0:
            return
        text = _STRING_OR_COMMA.sub(_repaired, text[position:])
        try:
            value, position = decoder.raw_decode(text)
            yield value
        except ValueError:
            position = 1


def _repaired(match: re.Match[str]) -> str:
    r"""Models leave trailing commas, and write a regex's \b or \s with one backslash."""
    if match[0] == ",":
        return ""
    return re.sub(
        r'\\(?:["\\/nrt]|u[0-9a-fA-F]{4})|(\\)', lambda found: found[0] + (found[1] or ""), match[0]
    )


def _entries(value: object) -> Iterator[Entry]:
    if isinstance(value, dict) and ("ask" in value or value.get("unfit")):
        yield {key: item for key, item in value.items() if item is not None}
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _entries(item)
