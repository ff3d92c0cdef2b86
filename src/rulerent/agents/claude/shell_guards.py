"""The deny and ask rules that reach a command line."""

import re
from collections.abc import Iterator

from rulerent.agents.claude.command_pattern import command_pattern
from rulerent.agents.claude.entries import ListName
from rulerent.agents.claude.forms import Forms
from rulerent.agents.claude.script import Part, Script
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.shell_allows import allow_steps
from rulerent.agents.claude.steps import Step, brief, by_rule, maybe
from rulerent.syntax.commands import Feature

_CONTESTED = "It is not known whether an ask rule outranks the deny rule here."
_REDIRECT = re.compile(r"(?:(?<!\s)\s++)?\d?(>>?|<)&?\s*[^\s|;&]+")


def ask_steps(session: Session, script: Script) -> Iterator[Step]:
    for part in script.parts:
        yield from _for_part(session, script, part, "ask")
    yield from _for_line(session, script, "ask")


def deny_steps(session: Session, script: Script) -> Iterator[Step]:
    denials = [step for part in script.parts for step in _part_denials(session, script, part)]
    is_asked_whole = len(script.parts) > 1 and bool(session.rules.spelling_out("ask", [script.line.text]))
    if is_asked_whole and (denials or script.accesses or any(_for_line(session, script, "deny"))):
        yield maybe("ask", _CONTESTED)
    yield from denials
    for step in _for_line(session, script, "deny"):
        is_contested = any(session.rules.spelling_out("ask", part.guarded.all) for part in script.parts)
        yield step.doubted(_CONTESTED) if is_contested else step


def _part_denials(session: Session, script: Script, part: Part) -> list[Step]:
    """An ask rule that spells the command out beats a deny rule that only covers it."""
    spelling_out, forms = session.rules.spelling_out, part.guarded
    steps = list(_for_part(session, script, part, "deny"))
    if not steps or not spelling_out("ask", forms.all):
        return steps
    is_direct = not script.obstacle and all(word.value != "xargs" for word in part.command.words)
    if not is_direct or not spelling_out("ask", forms.sure) or spelling_out("deny", forms.doubtful):
        return [step.doubted(_CONTESTED) for step in steps]
    return [by_rule(entry, brief(part.command.text)) for entry in spelling_out("deny", forms.sure)]


def _for_part(session: Session, script: Script, part: Part, list_name: ListName) -> Iterator[Step]:
    features = script.line.features
    is_parsed = Feature.ERROR not in features and not (script.obstacle and Feature.NEGATION in features)
    for entry, is_sure in session.command_rules(list_name, part.guarded):
        # Claude Code drops a cd to where it already stands before it looks at any rule.
        may_be_dropped = len(script.parts) > 1 and part.command.text == f"cd {session.cwd}"
        yield by_rule(entry, brief(part.command.text), is_sure=is_sure and is_parsed and not may_be_dropped)


def _for_line(session: Session, script: Script, list_name: ListName) -> Iterator[Step]:
    line, is_chain = script.line, len(script.parts) > 1
    is_plain = not script.obstacle and not line.redirects and Feature.HEREDOC not in line.features
    if is_plain and not is_chain and not line.features & {Feature.NEGATION, Feature.COMMENT}:
        return
    # A wildcard sees all of a pipeline or of what cannot be taken apart, and may see a chain with files.
    has_files = bool(script.accesses or script.folder_changes)
    is_seen = Feature.PIPE in line.features or script.obstacle or (is_chain and (has_files or not is_plain))
    # A line whose every command is allowed passes, unless a deny spells the whole of it out.
    allows = [list(allow_steps(session, part)) for part in script.parts]
    passes = is_plain and not has_files and all(any(step.is_sure for step in each) for each in allows)
    for entry, pattern in session.rules.for_command(list_name, line.text):
        is_spelt_out = pattern.equals(line.text)
        if is_spelt_out and list_name == "deny":
            yield by_rule(entry, "the whole line", is_sure=is_plain)
        elif (is_seen or is_spelt_out) and not passes:
            is_sure = is_plain and (is_spelt_out or line.is_pipeline) and not all(allows)
            yield by_rule(entry, "the whole line", is_sure=is_sure)
    if is_seen and not passes:
        for entry, _ in session.command_rules(list_name, _respellings(script)):
            yield by_rule(entry, "the whole line", is_sure=False)
    if script.obstacle:
        yield from _loose_matches(session, script, list_name)


def _loose_matches(session: Session, script: Script, list_name: ListName) -> Iterator[Step]:
    """In what it cannot check, Claude Code also tries the command with some of its words left out."""
    line = script.line
    is_obscure = line.features & {Feature.ERROR, Feature.OTHER, Feature.ASSIGNMENT}
    for entry in session.rules.specific(list_name, "Bash"):
        pattern = command_pattern(entry.specifier or "")
        words = (word for piece in pattern.shapes[0] for word in piece.split())
        if (is_obscure or not pattern.is_open_ended) and all(word in line.text for word in words):
            yield by_rule(entry, "text that it cannot take apart", is_sure=False)


def _respellings(script: Script) -> Forms:
    """The line as Claude Code might put it together again."""
    if not script.parts:
        return Forms(())
    first, *others = (part.command.text for part in script.parts)
    starts = script.parts[0].guarded.all
    forms = [script.line.text.replace(first, start, 1) for start in starts]
    if Feature.PIPE in script.line.features:
        forms += [" | ".join([start, *others]) for start in starts]
    return Forms((), tuple(dict.fromkeys([*forms, *(_REDIRECT.sub("", form) for form in forms)])))
