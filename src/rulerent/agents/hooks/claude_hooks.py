"""Where Claude Code finds hooks, and which of them its settings switch off."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rulerent.agents.claude.scopes import Fault, SettingsFile
from rulerent.agents.hooks.table import HookTable
from rulerent.agents.json_position import line_of
from rulerent.core.finding import Place


def claude_table(file: SettingsFile) -> HookTable:
    table = file.document.get("hooks", {})
    return HookTable("claude-code", file.scope, file.shown, table, partial(line_of, file.text))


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


def _if_on(key: str, files: Sequence[SettingsFile]) -> Place | None:
    file = next((file for file in files if key in file.document), None)
    if file is None or file.document[key] is not True:
        return None
    return Place(file.shown, line_of(file.text, (key,)), key)
