"""Deciding a Bash call: the order in which Claude Code's checks come."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.script import Script, is_modelled, read_script
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.shell_allows import allow_steps
from rulerent.agents.claude.shell_guards import ask_steps, deny_steps
from rulerent.agents.claude.shell_paths import ShellPaths
from rulerent.agents.claude.steps import BYPASS, Step, brief, by_rule, maybe
from rulerent.syntax.commands import Feature

_MOST_PARTS = 50
_CONTESTED = frozenset((Feature.PIPE, Feature.BACKGROUND, Feature.SUBSHELL, Feature.GROUP))


def shell_steps(session: Session, command: str) -> Iterator[Step]:
    script = read_script(command) if is_modelled(command) else None
    if not script or len(script.parts) > _MOST_PARTS:
        yield maybe("ask", "A command line of this size is not modelled.")
        return
    paths = ShellPaths(session, script)
    yield from deny_steps(session, script)
    yield from paths.denials()
    yield from (by_rule(entry, "every command") for entry in session.rules.whole("ask", "Bash"))
    yield from _line_allows(session, script, paths)
    yield from ask_steps(session, script)
    if session.mode == "bypassPermissions":
        yield from (step.doubted("It is not known if this prompts in this mode.") for step in paths.alarms())
        yield BYPASS
    yield from paths.alarms()
    yield from _tool_allows(session, script, paths)
    if script.obstacle:
        yield script.obstacle
    yield from paths.folder_prompts()
    yield from paths.prompts()
    yield from _part_by_part(session, script, paths)


def _line_allows(session: Session, script: Script, paths: ShellPaths) -> Iterator[Step]:
    """An allow rule that spells out a whole chain, or what cannot be checked, needs no rule for its parts."""
    if len(script.parts) > 1 or script.obstacle:
        for entry in session.rules.spelling_out("allow", [script.line.text]):
            # `Bash(source x:*)` was seen to miss `source x`, which `Bash(source x)` allows.
            is_weak = script.obstacle and entry.text.endswith(":*)")
            is_sure = not is_weak and not _is_contested(session, script, paths)
            yield by_rule(entry, "the whole line", is_sure=is_sure)


def _is_contested(session: Session, script: Script, paths: ShellPaths) -> bool:
    if script.line.features & _CONTESTED or any(
        chain(paths.alarms(), paths.folder_prompts(), paths.prompts())
    ):
        return True
    # Claude Code drops a cd to where it already stands, and what is left may no longer be what the rule says.
    if any(word.value.rstrip("/") == session.cwd for word in script.folder_changes):
        return True
    if script.obstacle:
        return bool(script.accesses) or any(ask_steps(session, script))
    is_git_write = "git" in script.line.text and any(access.writes for access in script.accesses)
    return is_git_write or bool(session.rules.spelling_out("ask", [script.line.text]))


def _tool_allows(session: Session, script: Script, paths: ShellPaths) -> Iterator[Step]:
    for entry in session.rules.whole("allow", "Bash"):
        is_background = Feature.BACKGROUND in script.line.features
        if is_background and any(any(allow_steps(session, part)) for part in script.parts):
            yield maybe("ask", "A background job that would pass without its `&` may prompt all the same.")
        if any(paths.folder_prompts()) and all(any(allow_steps(session, part)) for part in script.parts[1:]):
            yield maybe(
                "ask", "Commands that need no rule for all of Bash may prompt after a cd all the same."
            )
        yield by_rule(entry, "every command")


def _part_by_part(session: Session, script: Script, paths: ShellPaths) -> Iterator[Step]:
    entries: list[Entry] = []
    for part in script.parts:
        steps = list(allow_steps(session, part))
        if len(script.parts) == 1:
            # A rule may spell out the command along with its redirections.
            spelt = session.rules.spelling_out("allow", [script.line.text])
            steps += [by_rule(entry, "the whole line", is_sure=False) for entry in spelt]
        if sure := next((step for step in steps if step.is_sure), None):
            entries += sure.entries
        elif steps:
            yield replace(steps[0], decision="ask", entries=())
        else:
            yield Step("ask", f"No rule covers {brief(part.command.text)}, so Claude Code asks.")
    entries += paths.opening_rules()
    if len(entries) == 1 and len(script.parts) == 1:
        yield by_rule(entries[0], brief(script.line.text))
    elif entries:
        yield Step("allow", "Every part of the command is allowed by a rule or needs none.", tuple(entries))
    elif any(access.writes for access in script.accesses):
        yield Step("allow", "Mode acceptEdits permits edits inside a working directory.")
    else:
        yield Step("allow", "Claude Code counts the command as read-only, so it needs no rule.")
