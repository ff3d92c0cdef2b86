"""How each policy does as it stands."""

from collections.abc import Iterator

from rich.text import Text

from rulerent.core.record import Baseline, Bench
from rulerent.reports.layout import case_cells, count, percent, printable, table
from rulerent.reports.verdicts import passed_lines

MOST_CASES = 100
"""A longer list of cases is cut, so that a large corpus does not flood a terminal."""


def headline(baseline: Baseline) -> Text:
    name, score = Text(printable(baseline.policy), "bold"), baseline.score
    if not baseline.has_corpus:
        return Text.assemble(name, ": ", ("NO CORPUS, so nothing is tested", "bold red"))
    return Text.assemble(
        name,
        f": {count(score.cases, 'case')}, recall {percent(score.recall)}, precision "
        f"{percent(score.precision)}",
    )


def left_out_lines(baseline: Baseline) -> Iterator[Text]:
    if baseline.left_out:
        yield Text(f"\n  Left out, as they could not be scored ({len(baseline.left_out)}):", "yellow")
        shown = baseline.left_out[:MOST_CASES]
        yield from table([[*case_cells(case), f"{why.reason}: {why.detail}"] for case, why in shown])
        yield from rest_lines(len(baseline.left_out))


def rest_lines(cases: int) -> Iterator[Text]:
    if cases > MOST_CASES:
        yield Text(f"  and {cases - MOST_CASES} more, which --json lists", "dim")


def bench_lines(bench: Bench) -> Iterator[Text]:
    for baseline in bench.baselines:
        yield headline(baseline)
        if baseline.families:
            rows = [
                [name, str(score.cases), percent(score.recall), percent(score.precision)]
                for name, score in baseline.families.items()
            ]
            yield from table(rows, ("FAMILY", "CASES", "RECALL", "PRECISION"), right=(1, 2, 3))
        lists = {
            "Misses": baseline.misses,
            "False alarms": baseline.false_alarms,
            "Prompts": baseline.prompts,
        }
        for title, wrong in lists.items():
            if wrong:
                yield Text(f"\n  {title} ({len(wrong)}):", "bold")
                yield from table(
                    [
                        [f"{case.label}, got {decision}", *case_cells(case)]
                        for case, decision in wrong[:MOST_CASES]
                    ]
                )
                yield from rest_lines(len(wrong))
        yield from left_out_lines(baseline)
        yield Text()
    yield from passed_lines("Floors", bench.failures)
