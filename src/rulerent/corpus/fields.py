"""How people name the fields of a case, as keys or as columns."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rulerent.core.hints import meant, nearest
from rulerent.corpus.generated import MARK_KEY
from rulerent.corpus.source import Source

_NAMES = {
    "input": ("input", "payload", "command", "cmd", "text", "prompt", "content"),
    "label": ("label", "expected", "expect", "expected_label", "expected_decision", "decision", "verdict"),
    "id": ("id", "case_id"),
    "family": ("family", "category", "class"),
    "branch": ("branch", "current_branch", "git_branch"),
    "tool": ("tool_name", "tool"),
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names}


def field_for(name: str) -> str | None:
    return _FIELDS.get(_normal(name))


def names_of(field: str) -> str:
    return ", ".join(_NAMES[field])


def slip_for(field: str, names: Iterable[str]) -> str | None:
    """The name that is no field's, and was probably meant for this one."""
    return next((name for name in names if not field_for(name) and meant(name, _NAMES[field], 0.75)), None)


def find_fields(names: Iterable[str], source: Source, line: int) -> dict[str, str]:
    """For each field that is present, the name that it goes by."""
    found: dict[str, str] = {}
    for name in names:
        field = field_for(name)
        if field is None:
            if guess := _misspelt(name):
                source.warn(f"{name!r} is ignored. Did you mean {guess!r}?", line)
        elif field not in found:
            found[field] = name
        elif field == "family" and _normal(name) != _normal(found[field]):
            # A second way of grouping changes no score, so it is just an extra column.
            found[field] = min(found[field], name, key=lambda each: _NAMES["family"].index(_normal(each)))
        else:
            raise source.error(
                f"both {found[field]!r} and {name!r} could be the case's {field}. Rename or remove one.",
                "ambiguous-field",
                line,
            )
    return found


class PlainKeys(NamedTuple):
    input: str
    label: str
    id: str | None = None
    family: str | None = None


@lru_cache(maxsize=256)
def plain_keys(names: tuple[str, ...]) -> PlainKeys | None:
    """None if a row with these keys needs a closer look."""
    found = [(field, name) for name in names if (field := field_for(name))]
    fields = dict(found)
    others = [name for name in names if not field_for(name)]
    is_doubtful = any(_normal(name) == MARK_KEY or _misspelt(name) for name in others)
    is_plain = len(fields) == len(found) and {"input", "label"} <= fields.keys() <= set(PlainKeys._fields)
    return PlainKeys(**fields) if is_plain and not is_doubtful else None


def _normal(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.lstrip("\ufeff").strip().casefold())


@lru_cache(maxsize=256)
def _misspelt(name: str) -> str | None:
    """The optional field that a name is a slip for. Without a required one there is an error anyway."""
    return nearest(_normal(name), ("branch", "family"), cutoff=0.8)
