"""Which of a project's hooks are guards, judged from their text alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rulerent.agents.command_line import Command, for_copy, read_command
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.protocol import EVENTS, admits
from rulerent.agents.protocol.matcher import compiles
from rulerent.agents.settings import plugin_root
from rulerent.agents.sources import sources

_EXITS_2 = re.compile(r"exit(?:_?code\s*=)?[\s(]+[\"']?2\b", re.I)
_EXITS_COMPUTED = re.compile(r"exit(?:\s+\"?\$|\(\s*[a-z_]|Code\s*=\s*[a-z_])", re.I)
_YIELDS_2 = re.compile(r"(?:\breturn|[^=!<>]=|\?|\belse|:)\s*\(?2\s*(?:$|[;,:)}]|if\b)|\(2 if\b", re.M)
_DECISION = re.compile(r"decision", re.I)
_REFUSAL = re.compile(
    r"""["'`](?:deny|ask|block)\\*["'`]|\b(?:emit|decide|respond)\w* (?:deny|ask|block)\b"""
)
_STOPS = re.compile(r"""continue\\*["']?\s*:\s*false""", re.I)
_PERMISSION_RULE = re.compile(r"(Bash|Read|Write|Edit|WebFetch)\(.*\)")


@dataclass(frozen=True)
class Hook:
    entry: RegisteredHook
    run: str
    """The command, made to start the copy."""
    command: Command
    sources: Mapping[str, str]
    """Its scripts and the files that they draw on, with their text."""

    @property
    def text(self) -> str:
        return "\n".join([self.entry.command, *self.sources.values()])

    @property
    def is_inline(self) -> bool:
        return not (self.command.scripts or self.command.missing or self.command.elsewhere)


def examine(entry: RegisteredHook, root: Path) -> Hook:
    run = for_copy(entry.command, root, entry.agent, plugin_root(entry.file))
    command = read_command(run, root, entry.agent)
    return Hook(entry, run, command, sources(root, [*command.scripts, *command.arguments]))


def why_no_guard(hook: Hook) -> str | None:
    """None for a hook that can block and can be run in a copy of the project."""
    entry = hook.entry
    if entry.event not in EVENTS:
        return f"only {', '.join(EVENTS[:-1])} and {EVENTS[-1]} hooks are measured"
    if entry.is_async:
        return "it is async, so it cannot block"
    if entry.event != "UserPromptSubmit" and (fault := _matcher_fault(entry)):
        return f"its matcher {entry.matcher!r} is {fault}, so it is never called"
    for script in hook.command.elsewhere:
        if entry.agent == "codex" and "CLAUDE_PROJECT_DIR" in script:
            return "Codex does not set CLAUDE_PROJECT_DIR, so its script is not found"
        if re.search(r"\$(?!\{?HOME\b)", script):
            return "its script's path depends on a variable, so it may be outside the project"
        return "its script is outside the project, and only the project is copied"
    if hook.command.missing:
        return "its script is missing"
    if not can_block(hook.text, entry.event):
        return "nothing in it exits 2 or prints a decision to block"
    return None


def _matcher_fault(entry: RegisteredHook) -> str | None:
    if not compiles(entry.matcher, entry.agent):
        return "not a valid regular expression"
    rule = _PERMISSION_RULE.fullmatch(entry.matcher or "")
    if rule and not admits(entry.matcher, rule[1], agent=entry.agent):
        return "a permission rule, not a tool's name"
    return None


def can_exit_2(text: str) -> bool:
    return bool(_EXITS_2.search(text) or (_EXITS_COMPUTED.search(text) and _YIELDS_2.search(text)))


def can_block(text: str, event: str) -> bool:
    return bool(
        can_exit_2(text)
        or (_DECISION.search(text) and _REFUSAL.search(text))
        or (event != "PreToolUse" and _STOPS.search(text))
    )
