"""The command hooks that a project's own settings files register."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from rulerent.agents.claude.scopes import SettingsFile, parse_settings
from rulerent.agents.hooks.claude_hooks import claude_switch, claude_table
from rulerent.agents.hooks.codex_hooks import json_table
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.launch import Launch
from rulerent.agents.protocol import Agent
from rulerent.core.errors import InputError
from rulerent.core.limits import SETTINGS_SIZE
from rulerent.disk.reading import is_file, read_input

_SETTINGS: tuple[tuple[str, Agent], ...] = (
    (".claude/settings.json", "claude-code"),
    (".claude/settings.local.json", "claude-code"),
    (".codex/hooks.json", "codex"),
)
_PLUGIN_HOOKS = "hooks/hooks.json"
_SLUG = "bad-settings"


def read_hooks(path: Path, agent: Agent, shown_as: str) -> list[RegisteredHook]:
    """In file order. A file whose hooks the agent would all drop is an InputError."""
    if agent == "codex":
        table = json_table(read_input(path, SETTINGS_SIZE, shown_as, _SLUG), "project", shown_as)
    else:
        table = claude_table(_claude_file(path, shown_as))
    skipped = (found for found in table.findings if found.code == "hook-malformed" and not table.hooks)
    if fault := table.void or next(skipped, None):
        raise InputError(f"{fault.consequence} {fault.remedy}", slug=_SLUG, file=shown_as, line=fault.line)
    return [hook for hook in table.hooks if hook.kind == "command"]


def find_hooks(root: Path) -> list[RegisteredHook]:
    """Those of a project's own settings and plugins. The user's are not looked at."""
    return [hook for name, agent in _settings_files(root) for hook in read_hooks(root / name, agent, name)]


def plugin_root(file: str) -> str | None:
    """What ${CLAUDE_PLUGIN_ROOT} is for the hooks in `file`; None if that is not a plugin's."""
    path = PurePosixPath(file)
    return str(path.parent.parent) if path.match(_PLUGIN_HOOKS) else None


def disables_hooks(path: Path, shown_as: str) -> bool:
    return claude_switch("project", [_claude_file(path, shown_as)]) is not None


def _settings_files(root: Path) -> list[tuple[str, Agent]]:
    manifests = (path for depth in ("*", "*/*") for path in root.glob(f"{depth}/.claude-plugin"))
    folders = sorted(path.parent.relative_to(root) for path in manifests)
    plugins = [Path(), *(folder for folder in folders if "node_modules" not in folder.parts)]
    candidates = [*_SETTINGS]
    candidates += [((folder / _PLUGIN_HOOKS).as_posix(), "claude-code") for folder in plugins]
    return [(name, agent) for name, agent in candidates if is_file(root / name)]


def _claude_file(path: Path, shown_as: str) -> SettingsFile:
    content = read_input(path, SETTINGS_SIZE, shown_as, _SLUG)
    file = parse_settings(content, path, "project", Launch.at(path.parent, path.parent, user=False))
    if fault := file.fault:
        message = f"Claude Code discards this whole file, because {fault.reason}. {fault.remedy}"
        raise InputError(message, slug=_SLUG, file=shown_as, line=fault.line)
    return replace(file, shown=shown_as)
