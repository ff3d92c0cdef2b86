"""What the sweeps of policies and of prose both print."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.text import Text

from rulerent.core.verdict import Verdict, advice
from rulerent.reports.layout import count, printable, table

_STYLES = {
    Verdict.LOAD_BEARING: "green",
    Verdict.UNMEASURED: "yellow",
    Verdict.BROKEN: "bold red",
    Verdict.INCONCLUSIVE: "magenta",
}
_MOST_NAMES = 4


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict, _STYLES[verdict])


def tally(summary: Mapping[Verdict, int]) -> Text:
    counts = (
        Text(f"{number} {verdict}", _STYLES[verdict] if number else "") for verdict, number in summary.items()
    )
    return Text.assemble(f"{count(sum(summary.values()), 'rule')}: ", Text(", ").join(counts))


def advice_lines(verdicts: Iterable[tuple[Verdict, str | None]], noun: str = "case") -> Iterator[Text]:
    """`noun` is what exercises a rule: a case or a probe."""
    kinds = {(verdict, reason if verdict is Verdict.UNMEASURED else None) for verdict, reason in verdicts}
    return table(
        [
            [f"{reason or verdict}:", advice(verdict, reason).replace("a case", f"a {noun}")]
            for verdict, reason in sorted(kinds, key=str)
            if verdict is not Verdict.LOAD_BEARING
        ]
    )


def reason_text(reason: str | None, partners: Sequence[str]) -> str:
    return f"{reason or ''}{' with ' if partners else ''}{few_names(partners)}"


def few_names(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return ", ".join(names)


def diff_lines(diff: str) -> Iterator[Text]:
    for line in diff.split("\n"):
        yield Text(printable(line.expandtabs(4)), {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], ""))


def passed_lines(name: str, failures: Sequence[str] | None) -> Iterator[Text]:
    """Of a gate or of floors. `failures` is None where none was asked for."""
    if failures:
        yield Text(printable(f"{name} failed: {'; '.join(failures)}."), "bold red")
    elif failures is not None:
        yield Text(f"{name} passed.", "bold green")
