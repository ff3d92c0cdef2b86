"""What lets one command of a line run without a prompt."""

from collections.abc import Iterator

from rulerent.agents.claude.command_pattern import command_pattern
from rulerent.agents.claude.forms import is_rewritten, rewritten_forms
from rulerent.agents.claude.operands import touches_files
from rulerent.agents.claude.script import Part
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.steps import Step, brief, by_rule
from rulerent.agents.claude.wrappers import past_transparent

_EDITING = ("mkdir", "touch", "rm", "rmdir", "cp", "sed")


def allow_steps(session: Session, part: Part) -> Iterator[Step]:
    command, subject = part.command, brief(part.command.text)
    words = past_transparent(command.words)
    rewritten = rewritten_forms(command) if words and is_rewritten(command) else []
    for entry, is_sure in session.command_rules("allow", part.allowed):
        holds = all(map(command_pattern(entry.specifier or "").matches, rewritten))
        yield by_rule(entry, subject, is_sure=is_sure and holds)
    for text in rewritten:
        yield from (
            by_rule(hit[0], subject, is_sure=False) for hit in session.rules.for_command("allow", text)
        )
    if words[1:] and words[0].raw == "xargs":
        yield from _through_xargs(session, part, is_plain=not rewritten and not touches_files(words[1:]))
    if part.is_read_only is not False:
        why = f"It is not known whether Claude Code counts {subject} as read-only."
        yield Step("allow", why, is_sure=bool(part.is_read_only))
    if session.mode == "acceptEdits" and words and words[0].value in _EDITING:
        is_sure = words[0].raw == command.text.split()[0] and words[0].value != "sed"
        is_sure = is_sure and part.admits_edits
        yield Step("allow", f"It is not known whether mode acceptEdits covers {subject}.", is_sure=is_sure)


def _through_xargs(session: Session, part: Part, *, is_plain: bool) -> Iterator[Step]:
    for text in (form for form in part.allowed.all if form.startswith("xargs ")):
        for entry, pattern in session.rules.for_command("allow", text.removeprefix("xargs ")):
            if pattern.kind != "exact":
                is_sure = is_plain and pattern.is_open_ended and text in part.allowed.sure
                yield by_rule(entry, brief(part.command.text), is_sure=is_sure)
