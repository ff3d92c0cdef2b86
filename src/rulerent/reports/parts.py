"""The verdicts of the alternatives within rules."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from rulerent.core.record import PartResult
from rulerent.core.verdict import Verdict
from rulerent.reports.format import Document
from rulerent.reports.layout import Cell, count, printable, shortened, table
from rulerent.reports.verdicts import reason_text, verdict_text

_NOT_RUN = "not run"
_WIDEST_PART = 40


def part_document(part: PartResult) -> Document:
    names = ("text", "line", "column", "widens", "verdict", "reason", "note", "partners", "lost", "gained")
    return {name: getattr(part, name) for name in names}


def summary_document(summary: Mapping[Verdict | None, int]) -> dict[str, int]:
    return {verdict or "not-run": number for verdict, number in summary.items()}


def parts_tally(summary: Mapping[Verdict | None, int]) -> Text:
    counts = (f"{number} {verdict or _NOT_RUN}" for verdict, number in summary.items() if verdict or number)
    return Text(f"{count(sum(summary.values()), 'part')}: {', '.join(counts)}")


def short_lines(parts: Sequence[PartResult]) -> Iterator[Text]:
    """How many parts are load-bearing, and the others by name."""
    kinds: dict[tuple[Verdict | None, str | None], list[PartResult]] = {}
    for part in parts:
        if part.verdict is not Verdict.LOAD_BEARING:
            reason = None if part.verdict is Verdict.BROKEN else part.reason
            kinds.setdefault((part.verdict, reason), []).append(part)
    if parts:
        bearing = len(parts) - sum(map(len, kinds.values()))
        yield Text(f"      {bearing} of {count(len(parts), 'part')} load-bearing", "dim")
    for (verdict, reason), alike in kinds.items():
        label = verdict_text(verdict) if verdict else Text(_NOT_RUN)
        names = "  ".join(shortened(_name(part), _WIDEST_PART) for part in alike)
        yield Text.assemble("      ", label, f" ({reason})" if reason else "", f":  {names}")


def table_lines(parts: Sequence[PartResult]) -> Iterator[Text]:
    if parts:
        yield Text()
        heads = ("PART", "AT", "LOST", "GAINED", "VERDICT", "REASON")
        yield from table([_row(part) for part in parts], heads, right=(2, 3))


def _row(part: PartResult) -> list[Cell]:
    reason = reason_text(part.reason, part.partners)
    return [
        shortened(_name(part), 2 * _WIDEST_PART),
        f"{part.line}:{part.column}",
        str(len(part.lost) or ""),
        str(len(part.gained) or ""),
        verdict_text(part.verdict) if part.verdict else _NOT_RUN,
        printable(": ".join(filter(None, (reason, part.note)))),
    ]


def _name(part: PartResult) -> str:
    """Quoted, since a part may be empty or hold spaces."""
    return f"`{part.text}`"
