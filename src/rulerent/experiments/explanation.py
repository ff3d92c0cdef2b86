"""What an agent would do with one tool call, worked out from its config. Nothing is run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulerent.agents.claude import permissions as claude
from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.codex import rules as codex
from rulerent.agents.hooks.firing import claude_firings, codex_firings
from rulerent.agents.hooks.registry import hook_sources
from rulerent.agents.launch import Launch
from rulerent.core.errors import InputError
from rulerent.core.explanation import Explanation
from rulerent.core.finding import Place
from rulerent.core.ruling import Ruling
from rulerent.disk.reading import is_file
from rulerent.project.root import find_root

_Call = tuple[str, Mapping[str, Any]]
_NEEDS = {"Bash": "command", "WebFetch": "url"} | dict.fromkeys(("Read", "Edit", "Write"), "file_path")


def explain(
    project: str | Path = ".",
    command: str | None = None,
    *,
    tool: str | None = None,
    tool_input: Mapping[str, Any] | None = None,
    agent: str | None = None,
    user: bool = True,
    mode: str | None = None,
    settings: str | Path | None = None,
    trusted: bool | None = None,
) -> Explanation:
    """Takes a shell `command`, or a `tool` with its input. The agent is modelled as started in `project`."""
    call = _call(command, tool, tool_input)
    launch = Launch.at(Path(project), find_root(Path(project)), user=user)
    is_for_claude = mode is not None or settings is not None
    agent = agent or ("claude-code" if is_for_claude else _likely_agent(launch))
    if agent == "claude-code":
        return _claude(launch, call, mode, None if settings is None else launch.cwd / settings, trusted)
    # The loaders are slow to import, and the usual call does without.
    from rulerent.agents.loading import check_agent, title_of

    check_agent(agent)
    if is_for_claude:
        raise _usage(f"--mode and --settings are Claude Code's, and do nothing for {agent}. Leave them out.")
    if agent == "codex":
        return _codex(launch, call, trusted)
    return Explanation(agent, None, Ruling("unknown", f"{title_of(agent)}'s permissions are not modelled."))


def _claude(
    launch: Launch, call: _Call, mode: str | None, flag: Path | None, trusted: bool | None
) -> Explanation:
    if mode is not None and mode not in claude.MODES:
        raise _usage(f"{mode!r} is not a permission mode. Use one of {', '.join(claude.MODES)}.")
    if flag and not is_file(flag):
        message = "This is not a file, so its settings cannot be applied. Check the path."
        raise InputError(message, slug="no-settings", file=launch.shown(flag))
    files = read_settings(launch, flag=flag)
    permissions = claude.Permissions(launch, files, mode=mode, trusted=trusted)
    ruling = permissions.decide(*call)
    warnings = [
        f"{file.shown}:{file.fault.line}: Claude Code ignores the whole file, because {file.fault.reason}."
        for file in files
        if file.fault
    ]
    if not permissions.trusted and any(
        file.scope == "project" and file.permissions.get("allow") for file in files
    ):
        warnings.append(
            "The project is not trusted, so its allow rules do not count. --trusted overrides that."
        )
    plugins = (file.document.get("enabledPlugins") for file in files)
    if any(isinstance(table, dict) and any(table.values()) for table in plugins):
        warnings.append("Plugins are enabled, and any hooks of theirs are not listed.")
    hooks = claude_firings(launch, files, permissions, call, ruling)
    return Explanation("claude-code", claude.VERSION, ruling, tuple(hooks), tuple(warnings))


def _codex(launch: Launch, call: _Call, trusted: bool | None) -> Explanation:
    files = codex.read_rules(launch)
    rules = codex.Rules(launch, files, trusted=trusted)
    ruling = rules.decide(*call)
    warnings = [f"{file.shown}: Codex skips a symbolic link." for file in rules.files if file.is_link]
    if not all(layer.is_loaded for layer in rules.config.layers):
        warnings.append("The project is not trusted, so its .codex is not read. --trusted overrides that.")
    for source in hook_sources(launch, "codex", trusted=trusted):
        if not source.is_loaded or (void := source.table.void) is None:
            continue
        fault = f"{void.file}:{void.line}: {void.consequence}"
        if source.table.is_toml:
            place = Place(void.file, void.line, void.text)
            ruling = Ruling("deny", void.consequence, (place,), startup_error=fault)
        else:
            warnings.append(fault)
    hooks = codex_firings(launch, call, ruling, trusted)
    return Explanation("codex", codex.VERSION, ruling, tuple(hooks), tuple(warnings))


def _likely_agent(launch: Launch) -> str:
    """The project speaks before the user's own config does."""
    folders = (launch.cwd, launch.root)
    signs = [
        ("claude-code", [folder / name for folder in folders for name in (".claude", "CLAUDE.md")]),
        ("codex", [folder / ".codex" for folder in folders]),
    ]
    if launch.user:
        signs += [("claude-code", [launch.claude_dir]), ("codex", [launch.codex_dir])]
    return next((agent for agent, paths in signs if any(map(os.path.exists, paths))), "claude-code")


def _call(command: str | None, tool: str | None, tool_input: object) -> _Call:
    if command is not None and (tool is not None or tool_input is not None):
        raise _usage(
            "There is both a command and a tool call to explain. Give COMMAND, or --tool and --input."
        )
    if command is not None:
        tool, tool_input = "Bash", {"command": command}
    if not tool:
        raise _usage(
            'There is nothing to explain. Give a command, such as "git push -f", or --tool and --input.'
        )
    tool_input = {} if tool_input is None else tool_input
    if not isinstance(tool_input, Mapping):
        raise _usage('The input is not an object. Write it as the tool takes it: {"file_path": ".env"}.')
    needed = _NEEDS.get(tool)
    if needed and not (isinstance(value := tool_input.get(needed), str) and value.strip()):
        raise _usage(f"The {tool} call has no {needed}, so there is nothing to decide. Give one.")
    return tool, tool_input


def _usage(message: str) -> InputError:
    return InputError(message, slug="usage")
