"""The result of a study, as the Markdown that is kept in its folder."""

from collections.abc import Iterable, Iterator, Sequence

from rulerent.core.study_result import Doubt, Scoring, StudyResult
from rulerent.reports.study import result_sections as sections
from rulerent.reports.study.result_sections import Section
from rulerent.reports.study.result_words import verdict_words, why
from rulerent.syntax.markdown_text import escaped, fenced, table

REPORT_NAME = "REPORT.md"


def result_markdown(result: StudyResult) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: StudyResult) -> Iterator[str]:
    yield f"# {escaped(result.current.title)}"
    yield from map(escaped, sections.opening(result))
    for warning in sections.all_warnings(result):
        yield f"**Warning:** {escaped(warning)}"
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
        yield f"### {escaped(each.name)}: {verdict_words(each, scoring)}"
        yield f"> {escaped(each.claim)}"
        yield escaped(" ".join(why(each, scoring)))


def _doubts(name: str, doubts: Sequence[Doubt]) -> Iterator[str]:
    """A reply without labels is the text of all its probes, and is shown once."""
    yield f"### {name} answers: {len(doubts):,}"
    for doubt, after in zip(doubts, [*doubts[1:], None], strict=False):
        scored = {True: " (passed)", False: " (failed)", None: ""}[doubt.passed]
        yield _bullets([f"{doubt.cell}, round {doubt.round}, {doubt.probe}{scored}: {doubt.why}"])
        is_repeated = after and (after.cell, after.round, after.text) == (doubt.cell, doubt.round, doubt.text)
        if doubt.text.strip() and not is_repeated:
            yield fenced(doubt.text)


def _section(section: Section, level: str) -> Iterator[str]:
    yield f"{level} {section.title}"
    if section.rows:
        rows = [[*map(escaped, row)] for row in section.rows]
        yield table([*map(escaped, section.heads)], rows, section.right)
    if section.notes:
        yield _bullets(section.notes)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(item)}" for item in items)
