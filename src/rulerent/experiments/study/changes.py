"""What differs between two designs, key by key."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from rulerent.core.study import Difference

_MOST_SHOWN = 8
_WIDEST = 80


def differences(before: Any, after: Any, key: str = "") -> Iterator[Difference]:
    """Of two values as JSON has them."""
    if _json(before) == _json(after):
        return
    old, new = _by_name(before), _by_name(after)
    if old is None or new is None:
        yield Difference(key, _json(before), _json(after))
        return
    for name in {**old, **new}:
        yield from differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    first, second = [name for name in old if name in new], [name for name in new if name in old]
    if isinstance(before, list) and first != second:
        yield Difference(f"{key} (order)", _json(first), _json(second))


def described(change: Difference) -> str:
    if change.before is None:
        return f"{change.key} is new: {_short(change.after)}"
    if change.after is None:
        return f"{change.key} is gone"
    before, after = change.from_the_difference
    return f"{change.key} was {_short(before)} and is {_short(after)}"


def summary(changes: Sequence[Difference]) -> str:
    more = [change.key for change in changes[_MOST_SHOWN : 4 * _MOST_SHOWN]]
    rest = [f"also {', '.join(more)} ({len(changes)} changes in all)"] if more else []
    return "; ".join([*map(described, changes[:_MOST_SHOWN]), *rest])


def _by_name(value: Any) -> dict[str, Any] | None:
    """A list's tables go by their names, and its other items by their places, from 1."""
    if not isinstance(value, list):
        return value if isinstance(value, dict) else None
    names = [item.get("name", item.get("id")) if isinstance(item, dict) else None for item in value]
    if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return dict(zip(map(str, names), value, strict=True))
    return {str(place): item for place, item in enumerate(value, 1)}


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, sort_keys=True, ensure_ascii=False)


def _short(text: str | None) -> str:
    return text if text and len(text) <= _WIDEST else f"{(text or '')[: _WIDEST - 3]}..."
