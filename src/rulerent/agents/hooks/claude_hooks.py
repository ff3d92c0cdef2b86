"""Where Claude Code finds hooks, and which of them its settings switch off."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rulerent.agents.claude.scopes import Fault, SettingsFile
from rulerent.agents.hooks.hook import KNOWN_EVENTS
from rulerent.agents.hooks.table import VITAL_EVENTS, HookTable
from rulerent.agents.json_position import JsonPath, line_of
from rulerent.core.finding import Place

_DEEPEST = 4


def claude_table(file: SettingsFile) -> HookTable:
    table = file.document.get("hooks", {})
    read = HookTable("claude-code", file.scope, file.shown, table, partial(line_of, file.text))
    for path in _strays(file.document, ()):
        read.stray(path)
    return read


def as_applied(file: SettingsFile) -> SettingsFile:
    """With a fault and no content, if a malformed hook makes Claude Code discard it."""
    if (void := claude_table(file).void) is None or file.scope == "managed":
        return file
    return replace(file, document={}, fault=Fault(void.line, "a hook in it is malformed", void.remedy))


def claude_switch(scope: str, files: Sequence[SettingsFile]) -> Place | None:
    """The setting that switches off the hooks of `scope`. Managed ones obey only managed settings."""
    managed = [file for file in files if file.scope == "managed"]
    if scope == "managed":
        return _if_on("disableAllHooks", managed)
    return _if_on("disableAllHooks", files) or _if_on("allowManagedHooksOnly", managed)


def _strays(holder: Mapping[str, Any], at: JsonPath) -> Iterator[JsonPath]:
    events = VITAL_EVENTS if at else KNOWN_EVENTS["claude-code"]
    for key, value in holder.items():
        if isinstance(value, dict) and len(at) < _DEEPEST:
            yield from _strays(value, (*at, key))
        elif key in events and at != ("hooks",) and isinstance(value, list) and dict in map(type, value):
            yield (*at, key)


def _if_on(key: str, files: Sequence[SettingsFile]) -> Place | None:
    file = next((file for file in files if key in file.document), None)
    if file is None or file.document[key] is not True:
        return None
    return Place(file.shown, line_of(file.text, (key,)), key)
