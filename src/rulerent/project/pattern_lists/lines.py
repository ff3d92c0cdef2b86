"""Patterns that are the lines of a text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.errors import InputError
from rulerent.core.rule import Span
from rulerent.project.pattern_lists.entry import Entry, Findings, Regex
from rulerent.syntax.lines import NEWLINE, pieces_of
from rulerent.syntax.site import NEVER, Edit, Site

_LIKELY_NAME = re.compile(r"\s*\w[\w. -]*\|.")


def read_lines(path: str, source: bytes, named: bool | None) -> Findings:
    if b"\r" in source and b"\n" not in source:
        message = (
            "its lines end in a carriage return alone, so it reads as one line. Save it with LF or CRLF."
        )
        raise InputError(message, slug="bad-rule-file", file=path)
    holder = pieces_of(source, Span(0, len(source)), NEWLINE)
    written = [
        (
            Site(span, "line", member=(holder, at), disable=(Edit(*span, NEVER),)),
            source[slice(*span)].decode(errors="surrogateescape"),
        )
        for at, span in enumerate(holder.items)
        if at not in holder.blanks
    ]
    found = Findings()
    add_lines(found, path, written, named)
    return found


def add_lines(found: Findings, path: str, lines: Sequence[tuple[Site, str]], named: bool | None) -> None:
    """The lines are those of one list."""
    seeming = [site for site, line in lines if _LIKELY_NAME.match(line)]
    if named is None and 2 * len(seeming) > len(lines):
        message = (
            "its lines may be `name|regex`, or regexes with alternatives, so the patterns are unknown. Say "
            "which in the policy: `named = true` or `named = false`."
        )
        raise InputError(message, slug="ambiguous-patterns", file=path)
    for site, line in lines:
        entry = _named(site, line) if named else Entry(replace(site, name=None), (Regex(line),))
        if re.search("[\udc80-\udcff]", line):
            entry = Entry(site, (), "it is not UTF-8")
        if any(regex.text != regex.text.strip() for regex in entry.regexes):
            found.note("the white space around this pattern is part of it.", site.span.start)
        found.entries.append(entry)


def _named(site: Site, line: str) -> Entry:
    name, _, pattern = line.partition("|")
    if not pattern or not name.strip():
        return Entry(site, (), "it is not `name|regex`, as `named = true` says")
    disable = tuple(edit._replace(text=f"{NEVER}|{NEVER}") for edit in site.disable)
    return Entry(
        replace(site, name=name, disable=disable if site.shape == "line" else site.disable), (Regex(pattern),)
    )
