"""Front matter that does not do what it seems to."""

import re
from collections.abc import Iterator

from rulerent.agents.loading.header import Header, read_header
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.pile import Cause, Kind, Loads, PileFile

_OTHER_AGENTS_KEYS = ("globs", "glob", "applyTo", "path")
_REPAIR = "Quote each value that holds a colon or starts with *, and indent the lines that carry a value on."
_REMEDIES = {
    "YAML": _REPAIR,
    "UTF-8": "Save it as UTF-8.",
    "byte order mark": "Save it as UTF-8 without one.",
    "CR alone": "Save it with LF line ends.",
}
"""By a word of the cause."""


def header_findings(survey: Survey) -> Iterator[Finding]:
    for agent, file in survey.files():
        if file.cause is Cause.FRONT_MATTER:
            yield from _unlisted(survey, agent, file)
        elif agent == "claude-code" and file.loads is not Loads.NEVER and file.real.suffix == ".md":
            yield from _misread(survey, file, read_header(file.source, loose=True))


def _unlisted(survey: Survey, agent: str, file: PileFile) -> Iterator[Finding]:
    # Notes and templates are often kept among subagents, and were never meant to be one.
    if file.kind is Kind.SKILL or re.search(r"^(name|description):", read_header(file.source).source, re.M):
        consequence = f"{named([agent])} does not offer this {file.kind}: {file.why}."
        remedies = (remedy for word, remedy in _REMEDIES.items() if word in file.why)
        remedy = next(remedies, "Correct the front matter.")
        yield finding("front-matter-invalid", Severity.ERROR, survey.place(file, 1), consequence, remedy)


def _misread(survey: Survey, file: PileFile, header: Header) -> Iterator[Finding]:
    def place(key: str) -> Place:
        return survey.place(file, file.line_of(max(header.source.find(f"\n{key}") + 1, 0)))

    if file.kind.listed:
        if not header.valid and header.span("description"):
            consequence = (
                "This front matter is not valid YAML, so Claude Code ignores all of it and describes the"
                f" {file.kind} by the first line of its body."
            )
            yield finding(
                "front-matter-invalid", Severity.WARNING, place("description"), consequence, _REPAIR
            )
    elif not header.valid and not re.search(r"^[\w-]+:", header.source, re.M):
        consequence = "Claude Code takes all up to the next --- for front matter, and strips it."
        remedy = "Delete the --- at the top of the file."
        yield finding("front-matter-invalid", Severity.WARNING, survey.place(file, 1), consequence, remedy)
    elif file.kind is Kind.RULE and file.loads is Loads.ALWAYS:
        if not header.valid and header.span("paths"):
            consequence = "This front matter is not valid YAML, so Claude Code loads the rule on every call."
            yield finding("rule-always-loads", Severity.WARNING, place("paths"), consequence, _REPAIR)
        elif key := _foreign_key(header):
            consequence = f"Claude Code ignores {key}, so it loads this rule on every call."
            yield finding(
                "rule-always-loads", Severity.WARNING, place(key), consequence, "Call the key paths."
            )


def _foreign_key(header: Header) -> str | None:
    """One that narrows the rule in another agent's words."""
    if "paths" in header.fields or header.is_on("alwaysApply"):
        return None
    narrowing = (key for key in _OTHER_AGENTS_KEYS if set(header.globs(key)) - {"*", "**", "**/*"})
    return next(narrowing, None)
