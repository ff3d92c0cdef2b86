"""The verdicts of a sweep of prose."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.effect import Arm, Effect
from rulerent.core.outcome import Unscored
from rulerent.core.plan import Spending
from rulerent.core.prose import ProseResult, ProseSweep, Sample
from rulerent.reports.layout import Cell, count, printable, shortened, table
from rulerent.reports.plan import spending_line
from rulerent.reports.verdicts import (
    advice_lines,
    diff_lines,
    few_names,
    passed_lines,
    reason_text,
    tally,
    verdict_text,
)

_MOST_ROWS = 8
_HEADS = ("LINE", "PROBES", "WITH", "WITHOUT", "NO PILE", "DELTA", "INTERVAL", "VERDICT", "REASON")


def prose_lines(sweep: ProseSweep, gate_failures: Sequence[str] | None) -> Iterator[Text]:
    yield Text.assemble(("prose", "bold"), printable(f": {', '.join(sweep.files)}, on {sweep.model.name}"))
    for file in dict.fromkeys(result.rule.file for result in sweep.rules):
        yield from _table(file, [result for result in sweep.rules if result.rule.file == file])
    for result in sweep.rules:
        yield from _detail(result)
    yield from _unscored(sweep)
    yield from _borderline(sweep.borderline)
    yield Text()
    yield tally(sweep.summary)
    yield from advice_lines(
        ((result.effect.verdict, result.effect.reason) for result in sweep.rules), "probe"
    )
    yield spending_line(sweep.spending)
    for caveat in _caveats(sweep):
        yield Text(printable(caveat), "dim")
    if not sweep.complete:
        yield Text(f"Stopped at --{sweep.spending.cap}. {_way_on(sweep.spending)}", "bold yellow")
    yield from passed_lines("Gate", gate_failures)


def _way_on(spending: Spending) -> str:
    if spending.calls:
        return "The same command goes on from here."
    why = ", since each is first charged the most that it can cost" if spending.cap == "max-cost" else ""
    return f"It allowed no call{why}. Raise it to go on."


def _table(file: str, results: list[ProseResult]) -> Iterator[Text]:
    """A long file has many rules without a probe, which would drown the others."""
    unprobed = [result for result in results if result.effect.reason == "no-case" and not result.effect.note]
    hidden = unprobed if len(unprobed) > _MOST_ROWS else []
    names = {result.rule.id for result in hidden}
    rows = [_row(result) for result in results if result.rule.id not in names]
    yield from table(rows, (printable(file), *_HEADS), right=range(1, 8)) if rows else ()
    if hidden:
        where = f"more of {printable(file)}" if rows else f"of {printable(file)}"
        yield Text(f"  {len(hidden):,} {where} have no probe (no-case). `rulerent probes draft` writes some.")


def _row(result: ProseResult) -> list[Cell]:
    effect = result.effect
    return [
        result.rule.id,
        str(result.rule.line),
        f"{len(effect.probes) or ''}{'*' if result.drafted else ''}",
        *map(_passes, (effect.with_rule, effect.without_rule, effect.no_pile)),
        "" if effect.delta is None else _signed(effect.delta),
        " to ".join(map(_signed, effect.interval or ())),
        verdict_text(effect.verdict),
        _reason(effect),
    ]


def _passes(arm: Arm) -> str:
    return (f"{arm.passed}/{arm.scored}" if arm.scored else "") + (
        f" ?{arm.unscored}" if arm.unscored else ""
    )


def _signed(points: float) -> str:
    return f"{points:+.0f}" if round(points) else "0"


def _reason(effect: Effect) -> str:
    reason = reason_text(effect.reason, effect.partners)
    conflict = f"conflicts with {few_names(effect.conflicts)}" if effect.conflicts else ""
    return ": ".join(filter(None, (", ".join(filter(None, (reason, conflict))), effect.note)))


def _detail(result: ProseResult) -> Iterator[Text]:
    if result.diff is None:
        return
    yield Text()
    yield from diff_lines(result.diff)
    rows = [
        [arms.probe, *map(_passes, (arms.with_rule, arms.without_rule, arms.no_pile))]
        for arms in result.effect.probes
    ]
    yield from table(rows, ("PROBE", "WITH", "WITHOUT", "NO PILE"), right=(1, 2, 3))
    if result.samples:
        yield Text()
        yield from _samples(result.samples)


def _samples(samples: Sequence[Sample]) -> Iterator[Text]:
    rows = [[one.probe, one.arm, one.outcome, shortened(one.text.strip(), 100)] for one in samples]
    return table(rows, ("PROBE", "ARM", "OUTCOME", "REPLY"))


def _unscored(sweep: ProseSweep) -> Iterator[Text]:
    causes = Counter(
        (sample.outcome, sample.mark.detail) for sample in sweep.unscored if isinstance(sample.mark, Unscored)
    )
    if causes:
        yield Text(f"\n{len(sweep.unscored):,} of {count(sweep.answers, 'answer')} could not be scored (?):")
        rows = [
            [f"{number:,}", outcome, shortened(why, 120)]
            for (outcome, why), number in causes.most_common(_MOST_ROWS)
        ]
        yield from table(rows, right=(0,))


def _borderline(samples: Sequence[Sample]) -> Iterator[Text]:
    different = list(dict.fromkeys(samples))
    if different:
        more = " (--json has them all)" if len(different) > _MOST_ROWS else ""
        yield Text(f"\nScored, but borderline: {count(len(samples), 'answer')} for you to read{more}.")
        yield from _samples(different[:_MOST_ROWS])


def _caveats(sweep: ProseSweep) -> Iterator[str]:
    procedure, names = sweep.procedure, sweep.spending.answered_by
    reasons = {result.effect.reason for result in sweep.rules}
    if sweep.answers:
        yield (
            "Delta is the change in pass rate without the rule, in points. Each end of its interval holds "
            f"at {100 - 100 * procedure.alpha:g}%."
        )
        other = [name for name in names if name not in sweep.model.name]
        answered = f" ({', '.join(other)})" if other else ""
        yield f"Verdicts hold for {sweep.model.name}{answered} only, and for the probes that were asked."
    if reasons & {"model-default", "redundant", "ignored"}:
        yield f"Without effect means under {100 * procedure.margin:g} points, not none."
    if "indeterminate" in reasons:
        yield "Blank and cut-off replies are stored too. After mending the model, give a new --seed."
    if procedure.pack > 1:
        yield f"Probes were packed, up to {procedure.pack} a call. That assumes that none sways another."
    if any(result.drafted for result in sweep.rules):
        yield "* A model drafted some of these probes, and nobody has accepted them yet."
    if "no-case" in reasons:
        yield "A rule without a probe is untested, not useless."
