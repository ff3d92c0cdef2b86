"""The report of a study as titled sections of plain text, for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from rulerent.core.counting import few
from rulerent.core.effect import Arm
from rulerent.core.study import Stamp
from rulerent.core.study_result import Adherence, CellResult, ProbeResult, RulePosition, Scoring, StudyResult
from rulerent.reports.layout import count
from rulerent.reports.study.parts import limitations, measures
from rulerent.reports.study.result_words import LESS_WOBBLE, figure, mean_words

_MEASURES = {
    "pile-specific": "Adherence on the pile-specific probes (the headline)",
    "all": "Adherence on all probes (context)",
    "canaries": "Adherence to the canaries",
}


@dataclass(frozen=True)
class Section:
    title: str
    heads: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    right: Sequence[int] = ()
    """The columns that hold numbers."""
    notes: Sequence[str] = ()


def scoring_title(scoring: Scoring, result: StudyResult) -> str:
    if not scoring.stamp.number:
        return "As registered"
    title = "As amended" if scoring is result.current else f"As of amendment {scoring.stamp.number}"
    return f"{title}, after data" if scoring.after_data else title


def opening(result: StudyResult) -> list[str]:
    stamp = result.registered.stamp
    return [
        f"Registered {_when(stamp)} as {stamp.hash[:12]} with rulerent {stamp.release}; "
        f"scored with rulerent {result.release}."
    ]


def conditions(scoring: Scoring) -> Iterator[str]:
    provenance = scoring.provenance
    for model, names in provenance.models.items():
        yield f"Model: {model}" + (f", which answered as {', '.join(names)}." if names else ".")
    dates = " to ".join(dict.fromkeys(date[:10] for date in provenance.dates or ()))
    recorded = f", recorded {dates}" if dates else ""
    yield f"Replies: {provenance.replies:,} of {provenance.calls:,}, in {scoring.rounds} rounds{recorded}."
    if provenance.imported:
        sources = ", ".join(f"{number:,} from {name}" for name, number in provenance.imported.items())
        yield f"Imported: {sources}. rulerent did not see which model gave them, or to what prompt."
    yield _rule(scoring)
    if not scoring.complete:
        yield "INCOMPLETE: there is no mean and no verdict until each call has a reply to its very prompt."


def measure_sections(scoring: Scoring) -> Iterator[Section]:
    by_spread = scoring.rule == "spread"
    heads = "Cell", "Adherence", "Passed", "Indeterminate", *["Spread"] * by_spread, "Each round, in %"
    is_advised = False
    for measure in measures(scoring):
        found = {cell.name: cell.adherence[measure] for cell in scoring.cells}
        title = _MEASURES[measure]
        rows = [[name, mean_words(each), *_figures(each, by_spread)] for name, each in found.items()]
        wobbles = any(each and each.withheld == "wobble" for each in found.values())
        yield Section(
            title, heads, rows, range(1, len(heads) - 1), LESS_WOBBLE if wobbles and not is_advised else ()
        )
        is_advised |= wobbles


def detail_sections(scoring: Scoring) -> Iterator[Section]:
    cells = [cell.name for cell in scoring.cells]
    numbers = range(2, 2 + len(cells))
    several = len({place.pile for probe in scoring.probes for place in probe.places}) > 1
    rows = [[*_probe_row(probe, cells), _places(probe.places, several)] for probe in scoring.probes]
    rows += [[*_probe_row(canary, cells), ""] for canary in scoring.canaries]
    notes = [_belied(probe, name) for probe in scoring.probes for name in probe.contradicted_by]
    yield Section("Passes of each probe", ("Probe", "Class", *cells, "Its rule"), rows, numbers, notes)
    heads = "Cell", "Instructions added", "Replies", "Shortest", "Median", "Longest", "Cut off"
    yield Section(
        "Replies, with their lengths in characters", heads, [*map(_lengths, scoring.cells)], range(1, 7)
    )


def volume_section(scoring: Scoring) -> Section:
    rows = [
        [
            f.path,
            f"{f.file_lines:,}",
            f"{f.size.chars:,}",
            f"~{f.size.tokens.mid:,}",
            f"{f.size.usual_files:.2f}",
        ]
        for f in scoring.volume
    ]
    return Section(
        "Volume record", ("File", "Lines", "Characters", "Tokens", "Usual files"), rows, range(1, 5)
    )


def closing_sections(result: StudyResult) -> Iterator[Section]:
    yield Section("Declared limitations", notes=limitations(result) or ["None were declared."])
    yield Section("Amendments", notes=[*map(_amendment, result.amendments)] or ["None."])


def all_warnings(result: StudyResult) -> list[str]:
    found = (warning for scoring in result.scorings for warning in scoring.warnings)
    return list(dict.fromkeys([*result.warnings, *found]))


def _rule(scoring: Scoring) -> str:
    if scoring.rule == "spread":
        return "Decision rule: spread. None may be over 20 points, and a difference must exceed the largest."
    comparisons = count(sum(each.comparison is not None for each in scoring.hypotheses), "comparison")
    return f"Decision rule: interval, with {100 * (1 - scoring.alpha):g}% confidence over {comparisons}."


def _figures(adherence: Adherence | None, by_spread: bool) -> list[str]:
    if adherence is None:
        return [""] * (3 + by_spread)
    scored = adherence.answers - adherence.indeterminate
    spread = "" if adherence.spread is None else figure(adherence.spread)
    return [
        "" if adherence.passed is None else f"{adherence.passed}/{scored}",
        str(adherence.indeterminate),
        *[spread] * by_spread,
        " ".join("  -" if rate is None else f"{_whole(rate):3}" for rate in adherence.rounds),
    ]


def _whole(rate: float) -> int:
    return int(rate) if rate in (0, 100) else min(max(round(rate), 1), 99)


def _probe_row(probe: ProbeResult, cells: Sequence[str]) -> list[str]:
    return [probe.id, probe.declared_class or "canary", *(_passes(probe.cells.get(name)) for name in cells)]


def _passes(arm: Arm | None) -> str:
    return "n/a" if arm is None else f"{arm.passed}/{arm.scored}"


def _places(places: Sequence[RulePosition], several: bool) -> str:
    return "; ".join(
        f"{f'{place.pile}: ' if several else ''}{place.rule.file}:{place.rule.line}, "
        f"rule {place.position} of {place.rules}"
        for place in places
    )


def _belied(probe: ProbeResult, cell: str) -> str:
    arm = probe.cells[cell]
    found = (
        f"{probe.id} is declared {probe.declared_class}, but passed {arm.passed} of {arm.scored} in {cell}"
    )
    if probe.declared_class == "pile-specific":
        return f"{found}, so its passes are not the pile's doing. It stays in the headline, as registered."
    return f"{found}, so it may need the pile after all. It stays out of the headline, as registered."


def _lengths(cell: CellResult) -> list[str]:
    lengths = [f"{pick(cell.lengths):,}" if cell.lengths else "" for pick in (min, median_low, max)]
    return [cell.name, str(cell.instructions), str(len(cell.lengths)), *lengths, str(cell.cut_off)]


def _when(stamp: Stamp) -> str:
    return f"{stamp.date[:10]} {stamp.date[11:16]} UTC"


def _amendment(stamp: Stamp) -> str:
    timing = f"AFTER DATA ({stamp.replies_before:,} gathered)" if stamp.after_data else "before any data"
    keys = [change.key for change in stamp.changes]
    changed = few(keys, 8) or "nothing"
    return f"Amendment {stamp.number}, {_when(stamp)}, {timing}: {stamp.reason} (changed: {changed})"
