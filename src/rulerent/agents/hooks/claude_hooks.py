"""Where Claude Code finds hooks, and which of them its settings switch off."""

from collections.abc import Sequence
from functools import partial

from rulerent.agents.claude.hook_table import hook_table
from rulerent.agents.claude.scopes import SettingsFile
from rulerent.agents.hooks.table import HookTable
from rulerent.agents.json_position import line_of
from rulerent.core.finding import Place


def claude_table(file: SettingsFile) -> HookTable:
    return hook_table(file.document, file.scope, file.shown, partial(line_of, file.text))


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
