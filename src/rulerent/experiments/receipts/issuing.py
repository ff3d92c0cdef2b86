"""Keeps the verdicts of a sweep."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.probe import Probe
from rulerent.core.prose import ProseResult, ProseSweep
from rulerent.core.receipt import Basis, Exhibit, Receipt, Sampling
from rulerent.core.record import RuleResult
from rulerent.core.verdict import Verdict
from rulerent.store.receipts import updating_receipts

_MOST_CASES = 5
_LONGEST_TEXT = 2_000


def policy_receipt(result: RuleResult, basis: Basis) -> Receipt:
    return Receipt(
        result.rule.id,
        result.policy,
        basis,
        _today(),
        result.verdict,
        result.reason,
        result.note,
        result.partners,
        result.delta,
        len(result.lost),
        len(result.gained),
        exhibits=tuple(_cases(result)),
    )


def prose_receipt(
    sweep: ProseSweep, result: ProseResult, basis: Basis, probes: Mapping[str, Probe]
) -> Receipt:
    effect, procedure = result.effect, sweep.procedure
    sampling = Sampling(
        sweep.model.name,
        procedure.margin,
        len(effect.probes),
        effect.with_rule,
        effect.without_rule,
        effect.no_pile,
        effect.interval,
        effect.conflicts,
        procedure.pack > 1,
    )
    exhibits = tuple(
        Exhibit(one.probe, one.arm, one.outcome, _cut(probes[one.probe].ask), _cut(one.text))
        for one in result.samples
    )
    verdict = effect.verdict, effect.reason, effect.note, effect.partners, effect.delta
    return Receipt(result.rule.id, None, basis, _today(), *verdict, sampling=sampling, exhibits=exhibits)


def keep_receipts(root: Path, receipts: Sequence[Receipt], *, complete: bool = True) -> list[str]:
    """Returns a warning if they cannot be kept, which is no reason to lose the result.

    A run that stopped at a cap leaves alone what an earlier one decided on the same basis.
    """
    try:
        with updating_receipts(root) as kept:
            for receipt in receipts:
                earlier = kept.get((receipt.policy, receipt.id))
                is_open = receipt.reason == "undecided" or receipt.verdict is Verdict.INCONCLUSIVE
                is_cut_short = is_open and not complete
                if not (is_cut_short and earlier and earlier.basis == receipt.basis):
                    kept[receipt.policy, receipt.id] = receipt
    except (InputError, OSError) as error:
        return [f"These verdicts are not kept for `report`, `prune` and `gate`: {error}"]
    return []


def _cases(result: RuleResult) -> Iterator[Exhibit]:
    for group in ("lost", "gained", "changed"):
        for move in [move for move in result.moves if move.kind == group][:_MOST_CASES]:
            given = move.case.input
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
            yield Exhibit(move.case.id, group, f"{move.before} -> {move.after}", _cut(text))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
