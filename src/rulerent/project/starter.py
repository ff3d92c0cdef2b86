"""A first rulerent.toml, drafted from the hooks that a project registers. Nothing is executed."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from rulerent.agents.command_line import for_copy
from rulerent.agents.guards import Hook, examine, why_no_guard
from rulerent.agents.protocol import EVENTS, admits, any_of
from rulerent.agents.settings import disables_hooks, find_hooks, plugin_root
from rulerent.core.counting import count
from rulerent.core.toml_text import comment_text, plainest_string
from rulerent.project.starter_permissions import offer_permissions

_HEADER = """\
# Each [[policy]] is a hook to measure. `files` hold its rules, and `run` starts it in a scratch copy of
# the project. Both are guesses: check them with `rulerent rules`, then run `rulerent ablate`.
# The builtin corpora are a start. Add cases of your own to `corpus`, such as "cases/guard.jsonl", with
# one on each line: {"input": "git push --force", "label": "flag"}, or "pass" for one that must get through.
"""
_PROSE = """\
# To measure the rules of CLAUDE.md or AGENTS.md, write probes with `rulerent probes draft`, name a model
# here, and run `rulerent ablate --prose`. It shows the cost, and asks before it calls the model.
# [prose]
# model = "anthropic:NAME"  # or openai:NAME, local:NAME, claude-code:NAME, codex:NAME
"""

_DESTRUCTIVE, _SECRETS, _INJECTION = "builtin:destructive-commands", "builtin:secrets", "builtin:injection"
_EVERYDAY = "builtin:everyday"
_TOPICS = {
    _DESTRUCTIVE: r"\brm\b|\\brm|destructive|--force|--hard|\bmkfs|git.{1,16}push|drop.{1,16}table|\bsudo\b",
    _SECRETS: r"secret|credential|(?<!process)(?<!Deno)(?<!Bun)\.env\b|api.?key|private.key|id_rsa|AKIA|ghp_",
    _INJECTION: r"prompt.inject|jailbreak|(?:ignore|disregard).{0,40}(?:previous|instructions)",
}
_COVERED_TOOLS = ("Bash", "Read", "Write", "Edit", "WebFetch")


@dataclass(frozen=True)
class Draft:
    text: str
    policies: tuple[str, ...]
    """The names of those that are not commented out."""
    notes: tuple[str, ...]


@dataclass
class _Policy:
    name: str
    keys: dict[str, str | list[str] | None]
    remarks: list[str] = field(default_factory=list)
    obstacle: str | None = None
    """Why it is commented out."""


def draft_config(root: Path, has_rules: Callable[[str], bool]) -> Draft:
    """`has_rules` is asked about paths relative to `root`."""
    hooks = [examine(entry, root) for entry in find_hooks(root)]
    notes = _no_guards(hooks)
    guards = [hook for hook in hooks if why_no_guard(hook) is None]

    policies = []
    scripted = (hook for hook in guards if not hook.is_inline)
    for group in _grouped(scripted, lambda hook: (hook.entry.agent, hook.entry.event, *hook.command.words)):
        always = [hook for hook in group if hook.entry.condition is None]
        if files := [name for name in group[0].sources if has_rules(name)]:
            policies.append(_script_policy(always or group, files, root))
            notes += [_left_out(hook, _conditional(hook)) for hook in group if always and hook not in always]
        else:
            notes.append(_left_out(group[0], "no rules were found in it"))
    for group in _grouped(hooks, lambda hook: (hook.entry.file, hook.entry.event)):
        if any(hook.is_inline and hook in guards for hook in group):
            policies.append(_inline_policy(group))

    _make_names_unique(policies)
    for policy in policies:
        notes += [f"{policy.name} is commented out: {policy.obstacle}."] if policy.obstacle else []
        notes += [f"{policy.name}: {remark}" for remark in policy.remarks]
    for file in dict.fromkeys(hook.entry.file for hook in guards if hook.entry.agent == "claude-code"):
        if disables_hooks(root / file, file):
            notes.append(f"{file} sets disableAllHooks, so Claude Code runs none of these hooks.")
    return Draft(
        text="\n".join([_PROSE, _HEADER, *map(_render, policies)]) + offer_permissions(root),
        policies=tuple(policy.name for policy in policies if policy.obstacle is None),
        notes=tuple(dict.fromkeys(map(comment_text, notes))),
    )


def _no_guards(hooks: Sequence[Hook]) -> list[str]:
    """Most projects have several hooks on other events. One note is enough for them all."""
    reasons = [(hook, reason) for hook in hooks if (reason := why_no_guard(hook))]
    elsewhen = [(hook.entry.event, reason) for hook, reason in reasons if hook.entry.event not in EVENTS]
    notes = [_left_out(hook, reason) for hook, reason in reasons if hook.entry.event in EVENTS]
    if elsewhen:
        events = ", ".join(dict.fromkeys(event for event, _ in elsewhen))
        notes.append(f"Left out {count(len(elsewhen), 'hook')} on {events}: {elsewhen[0][1]}.")
    return notes


def _grouped(hooks: Iterable[Hook], key: Callable[[Hook], Hashable]) -> list[list[Hook]]:
    groups: dict[Hashable, list[Hook]] = {}
    for hook in hooks:
        groups.setdefault(key(hook), []).append(hook)
    return list(groups.values())


def _script_policy(group: Sequence[Hook], files: list[str], root: Path) -> _Policy:
    hook = group[0]
    agent, event, plugin = hook.entry.agent, hook.entry.event, plugin_root(hook.entry.file)
    run = hook.run
    if plugin and any("CLAUDE_PLUGIN_ROOT" in text for text in hook.sources.values()):
        run = f"export CLAUDE_PLUGIN_ROOT={for_copy('$CLAUDE_PLUGIN_ROOT', root, agent, plugin)}; {run}"
    matcher = any_of((each.entry.matcher for each in group), agent=agent)
    corpus = _corpus(group)
    script = next((name for name in hook.command.scripts if name in files), hook.command.scripts[0])
    return _Policy(
        name=re.sub(r"[^\w.-]+", "-", PurePosixPath(script).stem).strip("-._") or "hook",
        keys={
            "agent": agent if agent == "codex" else None,
            "files": [re.sub(r"[*?[]", r"[\g<0>]", name) for name in files],
            "run": run,
            "event": event,
            "matcher": None if event == "UserPromptSubmit" else matcher,
            "corpus": corpus,
        },
        remarks=_remarks(hook, corpus, root),
        obstacle=_conditional(hook) if hook.entry.condition else None,
    )


def _remarks(hook: Hook, corpus: list[str], root: Path) -> list[str]:
    remarks = [
        f"{script} is not executable, so neither the agent nor a trial can start it. Run chmod +x on it."
        for script in hook.command.started_directly
        if not os.access(root / script, os.X_OK)
    ]
    remarks += [
        f"{name} holds the project's absolute path. What it loads that way is not read from the copy."
        for name, text in hook.sources.items()
        if f"{root.resolve()}/" in text
    ]
    for tool in sorted({"npx", "bunx"}.intersection(hook.command.words)):
        remarks.append(f"Trials have an empty HOME, so {tool} has no cache. A plain interpreter is faster.")
    if corpus == [_EVERYDAY]:
        remarks.append("No builtin corpus is about the tools that its matcher admits. Add cases of your own.")
    return remarks


def _inline_policy(group: Sequence[Hook]) -> _Policy:
    """`group` is all that one file registers for one event, since the policy runs all of it."""
    entry = group[0].entry
    return _Policy(
        name=f"inline-{_slug(entry.event)}",
        keys={
            "agent": entry.agent if entry.agent == "codex" else None,
            "files": [entry.file],
            "settings": entry.file,
            "only": [entry.event],
            "event": entry.event,
            "corpus": _corpus([hook for hook in group if why_no_guard(hook) is None]),
        },
        obstacle=next(filter(None, map(_spoils_inline_policy, group)), None),
    )


def _spoils_inline_policy(hook: Hook) -> str | None:
    reason = why_no_guard(hook)
    if reason is None and hook.entry.condition:
        reason = _conditional(hook)
    if reason is None and hook.run != hook.entry.command:
        reason = "as written, its paths do not lead into the copy"
    return reason and f"it would start {_shown(hook)} ({reason})"


def _conditional(hook: Hook) -> str:
    return f"it runs only if {hook.entry.condition}, whereas a policy would send it every call"


def _corpus(group: Sequence[Hook]) -> list[str]:
    chosen: set[str] = set()
    for hook in group:
        entry = hook.entry
        tools = [tool for tool in _COVERED_TOOLS if admits(entry.matcher, tool, agent=entry.agent)]
        tools += ["Write"] if admits(entry.matcher, "apply_patch", agent=entry.agent) else []
        if not tools and entry.event != "UserPromptSubmit":
            continue
        if entry.event != "PreToolUse":
            fitting = usual = {_SECRETS, _INJECTION}
        elif "Bash" in tools:
            fitting, usual = set(_TOPICS), {_DESTRUCTIVE}
        else:
            fitting, usual = {_SECRETS, _INJECTION}, {_SECRETS}
        chosen |= {name for name in fitting if re.search(_TOPICS[name], hook.text, re.I)} or usual
    return [*(name for name in _TOPICS if name in chosen), _EVERYDAY]


def _make_names_unique(policies: Sequence[_Policy]) -> None:
    events: dict[str, object] = {}
    for policy in policies:
        if policy.name in events and events[policy.name] != (event := str(policy.keys["event"])):
            policy.name += f"-{_slug(event)}"
        stem, number = policy.name, 1
        while policy.name in events:
            number += 1
            policy.name = f"{stem}-{number}"
        events[policy.name] = policy.keys["event"]


def _slug(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", event).lower()


def _shown(hook: Hook) -> str:
    command = hook.command
    scripts = [*command.elsewhere, *command.missing, *command.scripts]
    line = " ".join(hook.entry.command.split())
    return scripts[0] if scripts else f"`{line if len(line) <= 50 else line[:47] + '...'}`"


def _left_out(hook: Hook, reason: str) -> str:
    return f"Left out {_shown(hook)} ({hook.entry.event} in {hook.entry.file}): {reason}."


def _render(policy: _Policy) -> str:
    keys = {"name": policy.name, "kind": "hook", **policy.keys}
    lines = ["[[policy]]", *(f"{key} = {_toml(value)}" for key, value in keys.items() if value is not None)]
    if policy.obstacle:
        lines = [comment_text(f"Commented out: {policy.obstacle}."), *lines]
        lines = [f"# {line}" for line in lines]
    return "".join(
        f"{line}\n" for line in [*(f"# {comment_text(remark)}" for remark in policy.remarks), *lines]
    )


def _toml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return plainest_string(value)
