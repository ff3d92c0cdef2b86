"""The verdicts of a sweep."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.record import RuleResult, Since, Sweep
from rulerent.core.verdict import Verdict
from rulerent.reports.baseline import MOST_CASES, headline, left_out_lines, rest_lines
from rulerent.reports.layout import Cell, case_cells, count, points, printable, table
from rulerent.reports.parts import parts_tally, short_lines, table_lines
from rulerent.reports.verdicts import (
    advice_lines,
    diff_lines,
    passed_lines,
    reason_text,
    tally,
    verdict_text,
)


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
            head, *rows = table(
                [_row(result, bool(file)) for result in shown],
                heads,
                right=(1, 2, 3, 4) if file else (2, 3, 4),
            )
            yield head
            for result, row in zip(shown, rows, strict=True):
                yield row
                if result.diff is None:
                    yield from short_lines(result.parts or ())
        for result in results:
            yield from _detail(result)
        yield from left_out_lines(baseline)
        yield Text()

    if sweep.since:
        yield from _scope_lines(sweep.since)
    # With --rule, only the search for partners is screened.
    method = "on every case" if any(result.diff is not None for result in sweep.rules) else sweep.method
    yield Text.assemble(tally(sweep.summary), f" ({_effort(sweep)}, {method})")
    verdicts = [(result.verdict, result.reason) for result in sweep.rules]
    if parts := sweep.parts_summary:
        yield parts_tally(parts)
        verdicts += [
            (one.verdict, one.reason) for result in sweep.rules for one in result.parts or () if one.verdict
        ]
    yield from advice_lines(verdicts)
    if any(verdict is Verdict.UNMEASURED for verdict, _ in verdicts):
        yield Text("Unmeasured means untested, not useless.", "dim")
    yield from passed_lines("Gate", gate_failures)


def _scope_lines(since: Since) -> Iterator[Text]:
    yield Text(f"Affected since {printable(since.ref)} ({since.commit[:8]}):")
    for scope in since.policies:
        share = (
            f"all, since {scope.why_all}"
            if scope.why_all
            else f"{scope.affected:,} of {count(scope.rules, 'rule')}"
        )
        yield Text(printable(f"  {scope.policy}: {share}"))


def _effort(sweep: Sweep) -> str:
    runs = f" in {count(sweep.engine_runs, 'engine run')}" if sweep.engine_runs else ""
    cached = f", {sweep.cached:,} from the cache" if sweep.cached else ""
    return f"{count(sweep.trials, 'trial')}{runs}{cached}"


def _few_files(results: list[RuleResult]) -> bool:
    """With a rule a file, a heading for each would drown the table."""
    return len({result.rule.file for result in results}) <= max(2, len(results) // 3)


def _row(result: RuleResult, under_file: bool) -> list[Cell]:
    rule = result.rule
    reason = reason_text(result.reason, result.partners)
    return [
        rule.id,
        str(rule.line) if under_file else f"{rule.file}:{rule.line}",
        str(len(result.lost) or ""),
        str(len(result.gained) or ""),
        points(result.delta),
        verdict_text(result.verdict),
        f"{reason}: {result.note}" if result.note else reason,
    ]


def _detail(result: RuleResult) -> Iterator[Text]:
    if result.diff is None:
        return
    yield Text()
    yield from diff_lines(result.diff)
    if result.moves:
        rows = [
            [
                move.kind,
                f"{move.before} -> {move.after}",
                *case_cells(move.case),
            ]
            for move in result.moves[:MOST_CASES]
        ]
        yield from table(rows, ("WITHOUT IT", "DECISION", "CASE", "WHERE", "INPUT"))
        yield from rest_lines(len(result.moves))
    elif result.verdict is not Verdict.INCONCLUSIVE:
        yield Text("  No case moves without it.")
    yield from table_lines(result.parts or ())
