"""The prose verdicts that rulerent.lock carries, as receipts. They have no replies and no interval."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.core.effect import Arm
from rulerent.core.lock import LOCK_NAME, LockedRule, Sampled
from rulerent.core.receipt import Basis, Receipt, Sampling, Standing


def with_recorded(standings: Sequence[Standing], recorded: Sequence[LockedRule]) -> Iterator[Standing]:
    """A rule takes the lock's verdict where this machine has none as current."""
    measured = [(rule, rule.sampled) for rule in recorded if rule.kind == "prose" and rule.sampled]
    by_hash = {pair[0].hash: pair for pair in measured}
    # Where the text has changed, the id shows that there was a verdict, which has expired.
    unchanged = {standing.basis.rule for standing in standings}
    by_id = {pair[0].id: pair for pair in measured if pair[0].hash not in unchanged}
    exactly = {(pair[0].hash, pair[0].id): pair for pair in measured}
    for standing in standings:
        text, name = standing.basis.rule, standing.id
        found = exactly.get((text, name)) or by_hash.get(text) or by_id.get(name)
        rivals = [replace(standing, receipt=_receipt(name, *found))] if found else []
        yield max([standing, *rivals], key=_currency)


def _currency(standing: Standing) -> tuple[bool, bool, str]:
    receipt = standing.receipt
    return (not standing.is_expired, not standing.changes, receipt.date) if receipt else (False, False, "")


def _receipt(name: str, rule: LockedRule, sampled: Sampled) -> Receipt:
    basis = Basis(rule.hash, sampled.pile_hash, sampled.probes_hash or None, sampled.model_hash or None)
    arms = _arm(sampled.with_rule), _arm(sampled.without_rule), Arm()
    sampling = Sampling(sampled.model, 0, 0, *arms, interval=None, conflicts=(), packed=False)
    note = f"this is from {LOCK_NAME}, which keeps no replies, and holds for {sampled.model} only"
    return Receipt(
        name, None, basis, sampled.date, rule.verdict, rule.reason, note, (), None, sampling=sampling
    )


def _arm(passes: str) -> Arm:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", passes)
    return Arm(int(found[1]), max(int(found[2]) - int(found[1]), 0)) if found else Arm()
