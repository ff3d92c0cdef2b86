"""The rules of the pile, each with the receipt that speaks for it. No model is called."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.lock import LockedRule, Sampled
from rulerent.core.receipt import Basis, Receipt, Standing
from rulerent.core.verdict import Verdict
from rulerent.experiments.gating.checkout import relative
from rulerent.experiments.gating.masking import excerpt, masked, masked_id, storable
from rulerent.experiments.gating.pairing import pair
from rulerent.experiments.gating.sighting import Sighting
from rulerent.experiments.receipts.standing import prose_standings
from rulerent.project.prose_project import ProseProject


def prose_sightings(
    root: Path, recorded: Sequence[LockedRule], local: Iterable[Receipt], warnings: list[str]
) -> list[Sighting]:
    """`local` are this machine's receipts. They count only when a lock is being recorded."""
    try:
        standings = prose_standings(ProseProject(root), {})
    except InputError as error:
        if error.slug != "no-rules":
            raise
        warnings.append(str(error))
        return []
    by_hash: dict[str, list[Receipt]] = {}
    for receipt in local:
        if receipt.policy is None and receipt.basis.probes:
            by_hash.setdefault(receipt.basis.rule, []).append(receipt)
    bare = [_bare(standing, root) for standing in standings]
    earlier = pair(bare, recorded).same
    return [
        _with_receipt(seen, standing.basis, earlier.get(seen), by_hash.get(seen.rule.hash, []), warnings)
        for seen, standing in zip(bare, standings, strict=True)
    ]


def _bare(standing: Standing, root: Path) -> Sighting:
    rule = LockedRule(
        kind="prose",
        file=storable(relative(standing.file, root)),
        id=masked_id(standing.id, standing.text),
        verdict=Verdict.UNMEASURED,
        reason="no-receipt" if standing.probes else "no-case",
        text=excerpt(standing.text),
        hash=standing.basis.rule,
    )
    return Sighting(rule, standing.line, (standing.id, rule.id), rule.id)


def _with_receipt(
    seen: Sighting, today: Basis, earlier: LockedRule | None, local: Sequence[Receipt], warnings: list[str]
) -> Sighting:
    expired = _expiry(earlier.sampled, today) if earlier and earlier.sampled else ()
    if earlier and earlier.sampled and not expired:
        rule = replace(seen.rule, verdict=earlier.verdict, reason=earlier.reason, sampled=earlier.sampled)
        seen = replace(seen, rule=rule)
    valid = [receipt for receipt in local if set(receipt.basis.changes(today)) <= {"context"}]
    latest = max(valid, key=lambda receipt: (receipt.date, receipt.id == seen.names[0]), default=None)
    if latest and _displaces(latest, seen.rule, today):
        rule = replace(seen.rule, verdict=latest.verdict, reason=latest.reason, sampled=_sampled(latest))
        seen, expired = replace(seen, rule=rule, note=latest.note), ()
    elif local and not (valid or expired or seen.rule.sampled):
        warnings.append(
            f"{seen.rule.id} was measured with other probes or another model, so it counts as unmeasured. "
            "`rulerent ablate --prose` measures it again."
        )
    sampled = seen.rule.sampled
    return replace(seen, expired=expired, older_pile=bool(sampled and sampled.pile_hash != today.context))


def _expiry(sampled: Sampled, today: Basis) -> tuple[str, ...]:
    then = replace(today, probes=sampled.probes_hash, model=sampled.model_hash)
    return then.changes(today)


def _displaces(receipt: Receipt, rule: LockedRule, today: Basis) -> bool:
    """A teammate's later measurement stays, as does a verdict beside a run that failed or was cut short."""
    recorded, fresh = rule.sampled, _sampled(receipt)
    if recorded is None:
        return True
    is_open = receipt.verdict is Verdict.INCONCLUSIVE or receipt.reason == "undecided"
    says_the_same = receipt.verdict is rule.verdict and replace(fresh, date=recorded.date) == recorded
    if is_open or says_the_same:
        return False
    mine, theirs = ((one.pile_hash == today.context, one.date) for one in (fresh, recorded))
    return mine >= theirs


def _sampled(receipt: Receipt) -> Sampled:
    sampling, basis = receipt.sampling, receipt.basis
    arms = (sampling.with_rule, sampling.without_rule) if sampling else ()
    with_rule, without_rule = [f"{arm.passed}/{arm.scored}" for arm in arms] or ["", ""]
    model = masked(sampling.model) if sampling else ""
    return Sampled(
        model, receipt.date, with_rule, without_rule, basis.probes or "", basis.model or "", basis.context
    )
