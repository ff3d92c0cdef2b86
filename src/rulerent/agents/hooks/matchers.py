"""Matchers and `if` conditions that can never let a hook run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rulerent.agents.claude.tool_names import RETIRED, TOOLS
from rulerent.agents.hooks.hook import TOOL_EVENTS, RegisteredHook
from rulerent.agents.protocol import Agent, admits
from rulerent.agents.protocol.matcher import compiles, listed_names
from rulerent.core.finding import Finding, Severity, finding
from rulerent.core.hints import did_you_mean
from rulerent.syntax.words import word_set

_CORE = word_set("Bash Edit Read Write")
_TOOLS: Mapping[Agent, frozenset[str]] = {
    "claude-code": _CORE | word_set("Agent Glob Grep MultiEdit NotebookEdit Skill Task WebFetch WebSearch"),
    "codex": word_set("Bash Edit Write apply_patch"),
}
"""Not all tools: a name that is not here may still be one, so it is never reported for that alone."""
_SHELL_IN_CODEX = word_set("exec_command shell shell_command local_shell Read Grep Glob")
_SERVER = re.compile(r"mcp__(?:(?!__)[\w-])*(?:__)?")
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.S)
_SEVERAL_RULES = re.compile(r"\)\s*(?:\|\|?|&&|,|or|OR)\s*[A-Z]\w+\(")


@dataclass(frozen=True)
class _Dead:
    reason: str
    remedy: str
    meant: str | None = None
    """The tool that it seems to be aimed at."""


def matcher_findings(hook: RegisteredHook) -> Iterator[Finding]:
    place, agent = hook.matcher_place, hook.agent
    if place is None or hook.event not in TOOL_EVENTS or admits(place.text, "\0", agent=agent):
        return
    parts = _alternatives(place.text, agent)
    is_list = listed_names(place.text, agent) is not None
    dead = [fault for part in parts if (fault := _dead(part, agent, is_list))]
    if not compiles(place.text, agent):
        remedy = dead[0].remedy if dead else 'Correct it, or list tool names, as in "Edit|Write".'
        consequence = "The matcher is not a valid regular expression, so the hook never runs."
        yield finding("hook-dead-matcher", Severity.ERROR, place, consequence, remedy)
    elif dead and len(dead) == len(parts):
        consequence = f"{dead[0].reason}, so the hook never runs."
        yield finding("hook-dead-matcher", Severity.ERROR, place, consequence, dead[0].remedy)
    elif agent == "claude-code" and is_list and parts and all(map(_is_unknown, parts)):
        # No more than a warning, since a later version may have such a tool.
        consequence = f"Claude Code is not known to have a tool called {parts[0]!r}, so the hook never runs."
        guess = did_you_mean(parts[0], sorted(TOOLS)).lstrip()
        remedy = guess or 'Name a tool, as in "Bash" or "Edit|Write".'
        yield finding("hook-dead-matcher", Severity.WARNING, place, consequence, remedy)
    elif missed := [
        fault for fault in dead if fault.meant and not admits(place.text, fault.meant, agent=agent)
    ]:
        consequence = f"{missed[0].reason}, so that part of the matcher does nothing."
        yield finding("hook-dead-matcher", Severity.WARNING, place, consequence, missed[0].remedy)


def condition_findings(hook: RegisteredHook) -> Iterator[Finding]:
    place = hook.condition_place
    if place is None:
        return
    if hook.agent == "codex":
        consequence = "Codex ignores `if`, so the hook runs whatever the condition says."
        remedy = "Make the test in the script."
        yield finding("hook-ignored-if", Severity.WARNING, place, consequence, remedy)
    elif dead := _dead_condition(hook, place.text):
        yield finding("hook-dead-if", Severity.ERROR, place, dead.reason, dead.remedy)


def _dead_condition(hook: RegisteredHook, text: str) -> _Dead | None:
    never = "so the hook never runs."
    if hook.event not in TOOL_EVENTS:
        is_known = hook.event in ("Stop", "SubagentStop", "UserPromptSubmit", "SessionStart", "SessionEnd")
        reason = f"`if` is tested against a tool call, and {hook.event} has none, {never}"
        return _Dead(reason, "Remove it.") if is_known else None
    if text.startswith("mcp__"):
        return None
    rule = re.fullmatch(r"(\w+)(?:\(.*\))?", text, re.S)
    if rule is None:
        return _Dead(f"This is not one permission rule, {never}", "Write one, such as Bash(git push *).")
    if _SEVERAL_RULES.search(text):
        reason = "`if` holds one rule. These are read as a single pattern, which misses what they name."
        return _Dead(reason, "Register the hook once for each rule.")
    if meant := _miscased(rule[1], "claude-code"):
        return _Dead(f"Tool names are case-sensitive, {never}", f"Write {meant}.")
    names = set(_alternatives(hook.matcher or "*", "claude-code"))
    if rule[1] in _CORE - names and names <= _CORE | {"MultiEdit"}:
        reason = f"The condition holds only for {rule[1]}, which the matcher does not admit, {never}"
        return _Dead(reason, "Name the same tool in both.")
    return None


def _dead(part: str, agent: Agent, is_list: bool) -> _Dead | None:
    if any(admits(part, tool, agent=agent) for tool in _TOOLS[agent]):
        return None
    name = part.removeprefix("^").removesuffix("$")
    if meant := _miscased(name, agent):
        return _Dead(f"Matchers are case-sensitive, and no tool is called {name!r}", f"Write {meant}.", meant)
    if is_list and _SERVER.fullmatch(part):
        prefix = part.removesuffix("__") + "__"
        reason = f"A plain name must equal a tool's whole name, and {part!r} is only the start of one"
        return _Dead(reason, f"Write {prefix}.* for all the tools.", f"{prefix}tool")
    if agent == "codex" and name in _SHELL_IN_CODEX:
        return _Dead(
            f"Codex shows hooks no tool called {name!r}", "It does this through the shell: write Bash."
        )
    lead = re.match(r"(\w+)(?:[(: ]|\.\*\w)", name)
    tool = lead[1] if lead and lead[1] in _TOOLS[agent] else None
    if tool or (re.search(r"""[ "'=]""", re.sub(r"\(\?<?=|\[.*?\]", "", part)) and "mcp" not in part):
        where = "an `if` field" if agent == "claude-code" else "the script"
        reason = f"A matcher sees only the tool's name, and {part!r} matches no name"
        return _Dead(reason, f"Write {tool or 'the name'} alone, and test the input in {where}.", tool)
    return None


def _is_unknown(name: str) -> bool:
    return name not in TOOLS | RETIRED | _TOOLS["claude-code"] and not name.startswith("mcp__")


def _miscased(name: str, agent: Agent) -> str | None:
    return next((tool for tool in _TOOLS[agent] if tool != name and tool.lower() == name.lower()), None)


def _alternatives(matcher: str, agent: Agent) -> list[str]:
    if (names := listed_names(matcher, agent)) is not None:
        return names
    parts, depth = [""], 0
    for piece in _PIECE.findall(matcher):
        depth += {"(": 1, ")": -1}.get(piece, 0)
        if piece == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part for part in parts if part]
