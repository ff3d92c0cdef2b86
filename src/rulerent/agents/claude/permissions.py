"""What Claude Code's permission rules say to a tool call."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulerent.agents.claude.calls import call_steps
from rulerent.agents.claude.conditions import holds
from rulerent.agents.claude.entries import Entry, entries_of, loose_entry, tool_name
from rulerent.agents.claude.folders import Folders
from rulerent.agents.claude.rulebook import LONGEST_CACHED, Rulebook
from rulerent.agents.claude.schema import MODES
from rulerent.agents.claude.scopes import SettingsFile
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.steps import Step, brief, maybe, settle
from rulerent.agents.claude.trust import is_trusted
from rulerent.agents.launch import Launch
from rulerent.core.ruling import Ruling

__all__ = ["MODES", "VERSION", "Entry", "Permissions"]

VERSION = "2.1.358"

_REMEMBERED = 8192


class Permissions:
    def __init__(
        self,
        launch: Launch,
        files: Sequence[SettingsFile],
        *,
        mode: str | None = None,
        trusted: bool | None = None,
        cli_allow: Iterable[str] = (),
        cli_deny: Iterable[str] = (),
        add_dirs: Iterable[str | Path] = (),
    ) -> None:
        """`files` come highest precedence first, as `read_settings` gives them."""
        self.launch = launch
        self.trusted = is_trusted(launch) if trusted is None else trusted
        chosen = mode or _first(files, "permissions", "defaultMode") or "default"
        self.mode: str = "default" if chosen == "manual" else str(chosen)
        self.entries: tuple[Entry, ...] = (
            *(entry for file in files for entry in entries_of(file, launch)),
            *(loose_entry("allow", index, text, launch) for index, text in enumerate(cli_allow)),
            *(loose_entry("deny", index, text, launch) for index, text in enumerate(cli_deny)),
        )
        """All that are written down, also those that `in_force` rules out."""
        managed = [file for file in files if file.scope == "managed"]
        self._only_managed = _first(managed, "allowManagedPermissionRulesOnly") is True
        self.is_sandboxed = _first(files, "sandbox", "enabled") is True
        self._may_bypass = not _first(files, "permissions", "disableBypassPermissionsMode")
        self._folders = Folders(launch, [*self._additional(files), *add_dirs])
        self._all = Rulebook([entry for entry in self.entries if self.in_force(entry)], self._folders)
        self._rules = self._all
        self._gone: frozenset[Entry] = frozenset()
        self._known: dict[tuple[str, str, Path | None], tuple[Ruling, set[Entry]]] = {}

    def in_force(self, entry: Entry) -> bool:
        if self._only_managed:
            return entry.scope == "managed"
        return self.trusted or entry.scope != "project" or entry.list_name != "allow"

    def without(self, entries: Iterable[Entry]) -> "Permissions":
        gone = frozenset(entries)
        variant = copy.copy(self)
        variant.entries = tuple(entry for entry in self.entries if entry not in gone)
        variant._gone = self._gone | gone
        variant._rules = self._rules.without(gone)
        return variant

    def decide(self, tool: str, tool_input: Mapping[str, Any], *, cwd: Path | None = None) -> Ruling:
        """`cwd` is where the agent's shell stands, if it has moved since the start."""
        key = (tool, repr(tool_input), cwd)
        if len(key[1]) > LONGEST_CACHED:
            return self._decide(self._rules, tool, tool_input, cwd)
        # Taking out entries that a decision never looked at cannot change it, so variants share the answer.
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            consulted: set[Entry] = set()
            self._known[key] = self._decide(self._all.watched(consulted), tool, tool_input, cwd), consulted
        ruling, consulted = self._known[key]
        return (
            ruling if self._gone.isdisjoint(consulted) else self._decide(self._rules, tool, tool_input, cwd)
        )

    def condition_holds(self, rule_text: str, tool: str, tool_input: Mapping[str, Any]) -> bool | None:
        """Whether a hook with this `if` runs for the call. None where that is not known."""
        entry = loose_entry("allow", 0, rule_text, self.launch)
        session = Session(self._rules, self._folders, self.mode, str(self.launch.cwd))
        return holds(entry, session, tool_name(tool), tool_input)

    def _decide(self, rules: Rulebook, tool: str, fields: Mapping[str, Any], cwd: Path | None) -> Ruling:
        session = Session(rules, self._folders, self.mode, str(cwd or self.launch.cwd))
        steps = call_steps(session, tool_name(tool), fields)
        return settle(variant for step in steps for variant in self._in_mode(step, tool))

    def _in_mode(self, step: Step, tool: str) -> Iterator[Step]:
        """What the mode and the sandbox make of a step."""
        if step.decision != "deny" and (doubt := self._doubt(step, tool)):
            yield maybe("allow" if step.decision == "ask" else "ask", doubt)
        if step.decision == "ask" and self.mode == "dontAsk":
            why = (
                f"{step.why[:-1]}, and mode dontAsk turns that into a refusal." if step.is_sure else step.why
            )
            yield replace(step, decision="deny", why=why)
        else:
            yield step

    def _doubt(self, step: Step, tool: str) -> str | None:
        is_default_prompt = step.decision == "ask" and not step.entries
        if self.mode not in MODES:
            return f"Mode {brief(self.mode)} is not modelled."
        if self.mode == "auto" and (is_default_prompt or (step.decision == "allow" and tool != "Read")):
            return "In mode auto, a classifier decides and broad allow rules are set aside."
        if self.mode == "plan" and (is_default_prompt or (step.decision == "allow" and step.entries)):
            return "In mode plan, a classifier may decide, and broad allow rules may be set aside."
        if self.mode == "bypassPermissions" and not self._may_bypass:
            return "The settings turn mode bypassPermissions off."
        if self.is_sandboxed and tool == "Bash" and step.decision == "ask":
            return "The sandbox is on, and a sandboxed command may run without a prompt."
        return None

    def _additional(self, files: Sequence[SettingsFile]) -> Iterator[str]:
        for file in files:
            folders = file.permissions.get("additionalDirectories")
            if isinstance(folders, list) and (self.trusted or file.scope != "project"):
                yield from (folder for folder in folders if isinstance(folder, str))


def _first(files: Sequence[SettingsFile], *keys: str) -> object:
    """The setting in the file of highest precedence that has it."""
    for file in files:
        value: object = file.document
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None
