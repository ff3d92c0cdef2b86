"""The result of a study, for the terminal."""

from collections.abc import Iterator

from rich.text import Text

from rulerent.core.study_result import Scoring, StudyResult
from rulerent.reports.layout import printable, shortened, table
from rulerent.reports.study import result_sections as sections
from rulerent.reports.study.result_sections import Section
from rulerent.reports.study.result_words import verdict_words, why

_STYLES = {"supported": "bold green", "contradicted": "bold red", "not-resolvable": "bold yellow"}
_MOST_DOUBTS = 5


def result_lines(result: StudyResult) -> Iterator[Text]:
    """An earlier version gets its verdicts and its headline. The details are those of the current one."""
    yield Text(printable(result.current.title), "bold")
    yield from map(_plain, sections.opening(result))
    for scoring in result.scorings:
        if result.amendments:
            yield from (Text(), Text(f"== {sections.scoring_title(scoring, result)} ==", "bold"))
        yield from map(_plain, sections.conditions(scoring))
        yield from _verdicts(scoring)
        measures = list(sections.measure_sections(scoring))
        for section in measures if scoring is result.current else measures[:1]:
            yield from _section(section)
    rest = *sections.detail_sections(result.current), *_doubts(result.current)
    for section in (*rest, *sections.closing_sections(result)):
        yield from _section(section)


def _plain(text: str) -> Text:
    return Text(printable(text))


def _verdicts(scoring: Scoring) -> Iterator[Text]:
    for each in scoring.hypotheses:
        yield Text()
        verdict = verdict_words(each, scoring), _STYLES[each.verdict]
        yield Text.assemble((printable(each.name), "bold"), ": ", verdict)
        yield Text(printable(f'  "{" ".join(each.claim.split())}"'), "dim")
        yield from (_plain(f"  {sentence}") for sentence in why(each, scoring))


def _doubts(scoring: Scoring) -> Iterator[Section]:
    for name, doubts in (("INDETERMINATE", scoring.indeterminate), ("Borderline", scoring.borderline)):
        rows = [
            [doubt.cell, f"round {doubt.round}", doubt.probe, doubt.why, shortened(doubt.text, 50)]
            for doubt in doubts[:_MOST_DOUBTS]
        ]
        more = len(doubts) - _MOST_DOUBTS
        notes = [f"and {more:,} more, in REPORT.md and --json"] if more > 0 else []
        yield Section(f"{name} answers: {len(doubts):,}", rows=rows, notes=notes)


def _section(section: Section) -> Iterator[Text]:
    yield from (Text(), Text(section.title, "bold"))
    yield from table(section.rows, [head.upper() for head in section.heads], section.right)
    yield from (_plain(f"  {' '.join(note.split())}") for note in section.notes)
