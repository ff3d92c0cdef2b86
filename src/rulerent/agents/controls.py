"""An agent's permissions and hooks, counted and checked. Nothing is run."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from rulerent.agents.claude.findings import settings_findings
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.codex.findings import rules_findings
from rulerent.agents.codex.rules import Rules, read_rules
from rulerent.agents.hooks.findings import hook_findings
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.registry import hook_sources, registered_hooks
from rulerent.agents.launch import Launch
from rulerent.agents.settings_slips import slip_findings
from rulerent.core.scan import Controls


def _claude_code(launch: Launch) -> Controls:
    files = read_settings(launch)
    model = Permissions(launch, files)
    hooks = registered_hooks(launch, "claude-code", settings=files)
    notes = []
    if idle := sum(not model.in_force(entry) for entry in model.entries):
        cause = "only managed rules count" if model.trusted else "it has not been told to trust this project"
        notes.append(f"Claude Code ignores {idle:,} of these entries on this machine, since {cause}.")
    unread = launch.root / ".claude/settings.json"
    if launch.cwd != launch.root and os.path.lexists(unread) and all(file.path != unread for file in files):
        notes.append(
            f"Started in {launch.shown(launch.cwd)}, Claude Code does not read {launch.shown(unread)}."
        )
    return Controls(
        entries=dict(Counter(entry.list_name for entry in model.entries)),
        hooks=len(hooks),
        own_guards=_own_guards(hooks),
        findings=(
            *settings_findings(launch, files),
            *slip_findings(launch, files),
            *hook_findings(launch, "claude-code", settings=files),
        ),
        notes=tuple(notes),
        logs=_logs(launch, launch.claude_records(launch.cwd)),
    )


def _codex(launch: Launch) -> Controls:
    files = read_rules(launch)
    entries = [entry for file in files for entry in file.entries]
    hooks = registered_hooks(launch, "codex", trusted=True)
    notes = []
    idle = len(entries) - len(Rules(launch, files).entries)
    if idle or len(registered_hooks(launch, "codex")) < len(hooks):
        notes.append(
            "Codex ignores the project's rules and hooks on this machine, since it does not trust it."
        )
    if launch.outer_checkout and any(each.table.scope == "project" for each in hook_sources(launch, "codex")):
        notes.append(
            f"In this worktree, Codex runs the hooks of {launch.outer_checkout} in place of its own."
        )
    return Controls(
        entries=dict(Counter(entry.decision for entry in entries)),
        hooks=len(hooks),
        own_guards=_own_guards(hooks),
        findings=(*rules_findings(launch, files), *hook_findings(launch, "codex")),
        notes=tuple(notes),
        logs=_logs(launch, launch.codex_dir / "sessions"),
    )


def _own_guards(hooks: Iterable[RegisteredHook]) -> int:
    own = (hook for hook in hooks if hook.scope in ("project", "local"))
    return sum(hook.is_guard and hook.kind == "command" for hook in own)


def _logs(launch: Launch, folder: Path) -> Path | None:
    return folder if launch.user and os.access(folder, os.R_OK) else None


CONTROLS: dict[str, Callable[[Launch], Controls]] = {"claude-code": _claude_code, "codex": _codex}
