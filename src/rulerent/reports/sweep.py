"""The verdicts of a sweep."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.record import RuleResult, Sweep
from rulerent.core.verdict import Verdict, advice
from rulerent.reports.baseline import check_lines, headline, left_out_lines
from rulerent.reports.layout import Cell, case_cells, count, points, printable, table

_STYLES = {
    Verdict.LOAD_BEARING: "green",
    Verdict.UNMEASURED: "yellow",
    Verdict.BROKEN: "bold red",
    Verdict.INCONCLUSIVE: "magenta",
}
_MOST_PARTNERS = 4


def sweep_lines(sweep: Sweep, gate_failures: Sequence[str] | None) -> Iterator[Text]:
    for baseline in sweep.baselines:
        results = [result for result in sweep.rules if result.policy == baseline.policy]
        yield headline(baseline)
        for file in dict.fromkeys(result.rule.file for result in results) if _few_files(results) else [None]:
            shown = [result for result in results if file in (None, result.rule.file)]
            heads = (
                printable(file or "RULE"),
                "LINE" if file else "WHERE",
                "LOST",
                "GAINED",
                "DELTA",
                "VERDICT",
                "REASON",
            )
            yield from table(
                [_row(result, bool(file)) for result in shown],
                heads,
                right=(1, 2, 3, 4) if file else (2, 3, 4),
            )
        for result in results:
            yield from _detail(result)
        yield from left_out_lines(baseline)
        yield Text()

    tally = Text(", ").join(
        Text(f"{number} {verdict}", _STYLES[verdict] if number else "")
        for verdict, number in sweep.summary.items()
    )
    yield Text.assemble(
        f"{count(len(sweep.rules), 'rule')}: ", tally, f" ({count(sweep.trials, 'trial')}, {sweep.method})"
    )
    kinds = {
        (result.verdict, result.reason if result.verdict is Verdict.UNMEASURED else None)
        for result in sweep.rules
    }
    yield from table(
        [
            [f"{reason or verdict}:", advice(verdict, reason)]
            for verdict, reason in sorted(kinds, key=str)
            if verdict is not Verdict.LOAD_BEARING
        ]
    )
    if sweep.summary[Verdict.UNMEASURED]:
        yield Text("Unmeasured means untested, not useless.", "dim")
    yield from check_lines("Gate", gate_failures)


def _few_files(results: list[RuleResult]) -> bool:
    """With a rule a file, a heading for each would drown the table."""
    return len({result.rule.file for result in results}) <= max(2, len(results) // 3)


def _row(result: RuleResult, under_file: bool) -> list[Cell]:
    rule, partners = result.rule, list(result.partners)
    if len(partners) > _MOST_PARTNERS:
        partners[_MOST_PARTNERS - 1 :] = [f"{len(partners) - _MOST_PARTNERS + 1} more"]
    reason = f"{result.reason or ''}{' with ' if partners else ''}{', '.join(partners)}"
    return [
        rule.id,
        str(rule.line) if under_file else f"{rule.file}:{rule.line}",
        str(len(result.lost) or ""),
        str(len(result.gained) or ""),
        points(result.delta),
        Text(result.verdict, _STYLES[result.verdict]),
        f"{reason}: {result.note}" if result.note else reason,
    ]


def _detail(result: RuleResult) -> Iterator[Text]:
    if result.diff is None:
        return
    yield Text()
    for line in result.diff.split("\n"):
        yield Text(printable(line.expandtabs(4)), {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], ""))
    if result.moves:
        rows = [
            [
                "lost" if move.lost else "gained" if move.gained else "changed",
                f"{move.before} -> {move.after}",
                *case_cells(move.case),
            ]
            for move in result.moves
        ]
        yield from table(rows, ("WITHOUT IT", "DECISION", "CASE", "WHERE", "INPUT"))
    elif result.verdict is not Verdict.INCONCLUSIVE:
        yield Text("  No case moves without it.")
