"""The gate's answer, as text and as a JSON document. Both end up in the logs of CI."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.text import Text

from rulerent.core.counting import count_each
from rulerent.core.gate import Breach, GateResult
from rulerent.core.lock import LOCK_NAME
from rulerent.core.verdict import Verdict
from rulerent.reports.format import Document
from rulerent.reports.layout import count, printable
from rulerent.reports.verdicts import tally


def defused(text: str) -> str:
    """A runner of CI obeys `##[name]` anywhere in a line. It obeys `::name` at the start, which is ours."""
    return text.replace("##[", "## [")


def gate_lines(result: GateResult) -> Iterator[Text]:
    for breach in result.breaches:
        yield _heading(breach, "FAIL", "bold red")
        if breach.text:
            yield _line(f"  > {breach.text}", "dim")
        yield _line(f"  problem: {breach.problem}")
        yield _line(f"  way out: {breach.remedy}", "green")
        yield Text()
    for breach in result.loosened:
        yield _heading(breach, "loosened", "bold yellow")
    if result.today.rules:
        yield tally(summary(result))
    yield from map(_line, facts(result))
    yield from (_line(f"note: {note}") for note in result.notes)
    yield _line(conclusion(result), "bold green" if result.passed else "bold red")


def summary(result: GateResult) -> dict[Verdict, int]:
    return count_each(Verdict, (rule.verdict for rule in result.today.rules))


def facts(result: GateResult) -> Iterator[str]:
    today = result.today
    right = sum(case.outcome == "right" for case in today.cases)
    yield f"{count(right, 'case')} right, {count(len(today.errors), 'error')} from scan"
    for row in _tokens(result):
        ceiling = "" if row["ceiling"] is None else f" (the ceiling {_tense(result)} {row['ceiling']:,})"
        yield f"{row['agent']}: about {row['tokens']:,} tokens on every call{ceiling}"


def conclusion(result: GateResult) -> str:
    if result.breaches:
        outcome = "Nothing was recorded" if result.recording else "The gate fails"
        can_loosen = all(breach.can_loosen for breach in result.breaches)
        hint = " To accept them on purpose, run `rulerent gate --record --loosen`." if can_loosen else ""
        return f"{outcome}: {count(len(result.breaches), 'problem')}.{hint}"
    if result.written:
        return f"Recorded {LOCK_NAME}. Commit it."
    if result.recording:
        return f"{LOCK_NAME} is up to date."
    if result.today != result.recorded:
        return "The gate passes. The config has changed: `rulerent gate --record` locks that in."
    return "The gate passes."


def gate_document(result: GateResult) -> Document:
    return {
        "gate": {"passed": result.passed, "failures": [defused(sentence(one)) for one in result.breaches]},
        "breaches": [_breach(breach) for breach in result.breaches],
        "loosened": [_breach(breach) for breach in result.loosened],
        "written": result.written,
        "up_to_date": result.written or result.today == result.recorded,
        "summary": summary(result),
        "tokens": _tokens(result),
        "notes": [defused(note) for note in result.notes],
        "warnings": [defused(warning) for warning in result.warnings],
    }


def sentence(breach: Breach) -> str:
    return f"{breach.file}:{breach.line}: {breach.subject}: {breach.problem}"


def _breach(breach: Breach) -> Document:
    return {key: defused(value) if isinstance(value, str) else value for key, value in asdict(breach).items()}


def _tokens(result: GateResult) -> list[Document]:
    ceilings = {one.agent: one.tokens for one in result.recorded.ceilings} if result.recorded else {}
    return [
        {"agent": one.agent, "tokens": one.tokens, "ceiling": ceilings.get(one.agent)}
        for one in result.today.ceilings
    ]


def _tense(result: GateResult) -> str:
    return "was" if result.written else "is"


def _heading(breach: Breach, word: str, style: str) -> Text:
    return Text.assemble(
        (word, style), _line(f" {breach.file}:{breach.line}  {breach.subject}  [{breach.code}]")
    )


def _line(text: str, style: str = "") -> Text:
    return Text(defused(printable(text)), style)
