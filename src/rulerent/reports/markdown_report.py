"""The report as a pull request comment or a job summary."""

from collections.abc import Iterator, Sequence

from rulerent.core.overview import Entry, EntryStatus, Overview, StudyEntry, tally
from rulerent.reports import overview_words as words
from rulerent.reports.layout import count
from rulerent.reports.study import result_sections as sections
from rulerent.reports.study.parts import limitations, measures
from rulerent.reports.study.result_words import mean_words, verdict_words, why
from rulerent.syntax.markdown_text import code, escaped, table

LARGEST = 60_000
"""In bytes. GitHub takes 65,536 characters in a comment."""
_MOST_ROWS = 100
_LONGEST_CELL = 400
_URGENCY = (EntryStatus.BROKEN, EntryStatus.INCONCLUSIVE, EntryStatus.EXPIRED, EntryStatus.UNMEASURED)


def markdown_report(overview: Overview) -> str:
    """Each list is cut shorter, and says so, until the whole fits."""
    most = _MOST_ROWS
    while len((text := "\n\n".join(_Comment(overview, most).blocks()) + "\n").encode()) > LARGEST and most:
        most //= 2
    return text


class _Comment:
    def __init__(self, overview: Overview, most: int) -> None:
        self._overview, self._most = overview, most

    def blocks(self) -> Iterator[str]:
        overview = self._overview
        yield f"## {words.MARK}: {_cell(overview.name)}"
        said = *words.reservations(overview.entries), words.finding_words(overview)
        yield f"**{words.headline(overview)}.** {' '.join(said)}"
        yield from self._bullets(overview.omissions)
        yield from self._verdicts()
        yield from self._findings()
        yield from self._attention()
        yield from self._tokens()
        yield from self._effects()
        for study in overview.studies[: self._most]:
            yield from self._study(study)
        yield from self._more(len(overview.studies), "studies")

    def _verdicts(self) -> Iterator[str]:
        statuses = [status for status, number in self._overview.summary.items() if number]
        rows = [
            [
                code(listing.file),
                _cell(listing.policy or "(prose)"),
                *(f"{tally(listing.entries)[status]:,}" for status in statuses),
            ]
            for listing in self._overview.listings
            if listing.entries
        ]
        heads = ["File", "Policy", *map(words.status_words, statuses)]
        yield from self._table(None, heads, rows, range(2, len(heads)))

    def _findings(self) -> Iterator[str]:
        rows = [
            [
                f"{one.severity} {code(one.code)}",
                code(f"{one.file}:{one.line}"),
                code(one.text, 80),
                _cell(one.message),
            ]
            for one in self._overview.findings
        ]
        yield from self._table("Findings", ("Finding", "Where", "Entry", "What it means"), rows)

    def _attention(self) -> Iterator[str]:
        entries = [entry for entry in self._overview.entries if entry.status in _URGENCY]
        entries.sort(key=lambda entry: (_URGENCY.index(entry.status), words.kind(entry) == "no-case"))
        rows = [_rule_row(entry) for entry in entries[: self._most]]
        heads = "Verdict", "Rule", "Where", "Evidence and next step"
        yield from self._table("Rules to look at", heads, rows, total=len(entries))

    def _tokens(self) -> Iterator[str]:
        rows = [
            [_cell(words.share_words(share)), f"{share.rules:,}", f"{share.tokens:,}"]
            for share in words.shares(self._overview.prose)
        ]
        heads = "Prose", "Rules", "Estimated tokens"
        yield from self._table("Where the tokens go", heads, rows, (1, 2))

    def _effects(self) -> Iterator[str]:
        found = words.effects(self._overview.prose)
        rows = [
            [
                code(entry.id),
                _cell(words.label(entry)),
                words.signed(delta),
                " to ".join(map(words.signed, interval)),
            ]
            for entry, delta, interval in found
        ]
        yield from self._table("Effect sizes", ("Rule", "Verdict", "Change", "Interval"), rows, (2, 3))
        if models := words.models(entry for entry, _, _ in found):
            yield f"The change in pass rate without the rule, in points, on {_cell(models)} only."

    def _study(self, study: StudyEntry) -> Iterator[str]:
        if (result := study.result) is None:
            yield f"### Study {code(study.folder)}: not scored"
            yield _cell(study.problem or "")
            return
        yield f"### Study {code(study.folder)}: {_cell(result.current.title)}"
        yield from self._bullets(sections.all_warnings(result))
        for scoring in result.scorings:
            yield f"**{sections.scoring_title(scoring, result)}.** " + " ".join(
                map(_cell, sections.conditions(scoring))
            )
            rows = [
                [_cell(each.claim), verdict_words(each, scoring), _cell(" ".join(why(each, scoring)))]
                for each in scoring.hypotheses
            ]
            yield from self._table(None, ("Hypothesis", "Verdict", "Why"), rows)
            titles = measures(scoring)
            rows = [
                [_cell(cell.name), *(mean_words(cell.adherence[measure]) for measure in titles)]
                for cell in scoring.cells
            ]
            yield from self._table(None, ("Cell", *titles.values()), rows, range(1, len(titles) + 1))
        yield from self._bullets([f"Limitation: {one}" for one in limitations(result)])

    def _table(
        self,
        title: str | None,
        heads: Sequence[str],
        rows: Sequence[Sequence[str]],
        right: Sequence[int] = (),
        total: int = 0,
    ) -> Iterator[str]:
        total = total or len(rows)
        if title and total:
            yield f"### {title}"
        if shown := rows[: self._most]:
            yield table(heads, shown, right)
        yield from self._more(total, "rows")

    def _bullets(self, items: Sequence[str]) -> Iterator[str]:
        if shown := items[: self._most]:
            yield "\n".join(f"- {_cell(item)}" for item in shown)
        yield from self._more(len(items), "notes")

    def _more(self, total: int, noun: str) -> Iterator[str]:
        if total > self._most:
            yield f"Only {self._most} of {total:,} {noun} fit here. The HTML report has them all."


def _rule_row(entry: Entry) -> list[str]:
    said = [*words.evidence(entry)] or [words.meaning(entry)]
    if entry.receipt and entry.drafted:
        said.append(f"It rests on {count(entry.drafted, 'drafted probe')}.")
    return [
        _cell(words.label(entry)),
        f"{code(entry.id)}<br>{code(entry.text, 80)}",
        code(f"{entry.file}:{entry.line}"),
        _cell(" ".join([*said, words.next_step(entry)])),
    ]


def _cell(text: str) -> str:
    return escaped(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…")
