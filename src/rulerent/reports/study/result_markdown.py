"""The result of a study, as the Markdown that is kept in its folder."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rulerent.core.study_result import Doubt, Scoring, StudyResult
from rulerent.reports.layout import printable
from rulerent.reports.study import result_sections as sections
from rulerent.reports.study.result_sections import Section
from rulerent.reports.study.result_words import verdict_words, why

REPORT_NAME = "REPORT.md"
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$@]|^[-+=]|:(?=//)|(?<=www)\.")


def result_markdown(result: StudyResult) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: StudyResult) -> Iterator[str]:
    yield f"# {_text(result.current.title)}"
    yield from map(_text, sections.opening(result))
    for warning in sections.all_warnings(result):
        yield f"**Warning:** {_text(warning)}"
    for scoring in result.scorings:
        yield f"## {sections.scoring_title(scoring, result)}"
        yield _bullets(sections.conditions(scoring))
        yield from _verdicts(scoring)
        tables = *sections.measure_sections(scoring), *sections.detail_sections(scoring)
        for section in (*tables, sections.volume_section(scoring)):
            yield from _section(section, "###")
        yield from _doubts("INDETERMINATE", scoring.indeterminate)
        yield from _doubts("Borderline", scoring.borderline)
    for section in sections.closing_sections(result):
        yield from _section(section, "##")


def _verdicts(scoring: Scoring) -> Iterator[str]:
    for each in scoring.hypotheses:
        yield f"### {_text(each.name)}: {verdict_words(each, scoring)}"
        yield f"> {_text(each.claim)}"
        yield _text(" ".join(why(each, scoring)))


def _doubts(name: str, doubts: Sequence[Doubt]) -> Iterator[str]:
    """A reply without labels is the text of all its probes, and is shown once."""
    yield f"### {name} answers: {len(doubts):,}"
    for doubt, after in zip(doubts, [*doubts[1:], None], strict=False):
        scored = {True: " (passed)", False: " (failed)", None: ""}[doubt.passed]
        yield _bullets([f"{doubt.cell}, round {doubt.round}, {doubt.probe}{scored}: {doubt.why}"])
        is_repeated = after and (after.cell, after.round, after.text) == (doubt.cell, doubt.round, doubt.text)
        if doubt.text.strip() and not is_repeated:
            yield _fenced(doubt.text)


def _section(section: Section, level: str) -> Iterator[str]:
    yield f"{level} {section.title}"
    if section.rows:
        rule = ["--:" if index in section.right else "---" for index in range(len(section.heads))]
        rows = [[*map(_text, section.heads)], rule, *([*map(_text, row)] for row in section.rows)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if section.notes:
        yield _bullets(section.notes)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _text(text: str) -> str:
    """One line, in which nothing is markup."""
    line = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


def _fenced(text: str) -> str:
    """With a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([f"{fence}text", *map(printable, text.strip("\n").split("\n")), fence])
