"""The hooks of one settings file, with those that stand outside its `hooks` key."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rulerent.agents.hooks.hook import KNOWN_EVENTS
from rulerent.agents.hooks.table import VITAL_EVENTS, HookTable
from rulerent.agents.json_position import JsonPath

_DEEPEST = 4


def hook_table(
    document: Mapping[str, Any], scope: str, shown: str, line_of: Callable[[JsonPath], int]
) -> HookTable:
    table = HookTable("claude-code", scope, shown, document.get("hooks", {}), line_of)
    for path in _strays(document, ()):
        table.stray(path)
    return table


def _strays(holder: Mapping[str, Any], at: JsonPath) -> Iterator[JsonPath]:
    events = VITAL_EVENTS if at else KNOWN_EVENTS["claude-code"]
    for key, value in holder.items():
        if isinstance(value, dict) and len(at) < _DEEPEST:
            yield from _strays(value, (*at, key))
        elif key in events and at != ("hooks",) and isinstance(value, list) and dict in map(type, value):
            yield (*at, key)
