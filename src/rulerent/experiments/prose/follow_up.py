"""Finds out why a rule has no effect."""

from collections.abc import Sequence

from rulerent.core.effect import Arm
from rulerent.core.verdict import Verdict
from rulerent.experiments.prose.conclusion import Conclusion, inconclusive, passes, undecided
from rulerent.experiments.prose.inquiry import Asker, Inquiry, OutOfCalls, allowance, in_lockstep
from rulerent.experiments.prose.ledger import Arms, Ledger
from rulerent.experiments.prose.partners import find_conflicts, find_partners, has_fallen
from rulerent.experiments.prose.trials import Examiner
from rulerent.experiments.prose.waves import Waves, in_turn

NO_PILE_ASKS = 10
_COMPLIES, _COMPLIES_IN_PILE = 0.9, 0.8
_MOST_DOUBTED = 8
_CUT_SHORT = undecided("it has no effect of the margin's size, but a cap ended the search for the cause")


def follow_up(
    ledgers: Sequence[Ledger], rules: Sequence[str], waves: Waves, examiner: Examiner
) -> dict[Ledger, Conclusion]:
    followed = [ledger for ledger in ledgers if not _mostly_fails(ledger)]
    cut_short = waves.ask_no_pile(followed, NO_PILE_ASKS) if followed else set()
    fallen = [ledger.rule for ledger in followed if _rests_on_pile(ledger)]
    inquiries: dict[Ledger, Inquiry[Conclusion]] = {}
    for ledger in ledgers:
        asker = Asker(ledger, allowance(len(rules)))
        others = [rule for rule in rules if rule != ledger.rule]
        if _mostly_fails(ledger):
            inquiries[ledger] = find_conflicts(ledger, asker, others)
        elif ledger not in cut_short:
            # The partner of a redundant rule is redundant too, if it has probes.
            fresh = [] if waves.is_capped else [[rule for rule in fallen if rule != ledger.rule]]
            kept = examiner.remembered(f"likely/{ledger.rule}", fresh) if ledger.rule in fallen else []
            likely = [rule for rule in others if kept and rule in kept[0]]
            inquiries[ledger] = _explain(ledger, asker, others, likely)
    conclusions = in_lockstep(inquiries, examiner, "follow-ups")
    waves.is_capped |= len(conclusions) < len(inquiries)
    return {ledger: conclusions.get(ledger, _CUT_SHORT) for ledger in ledgers}


def _mostly_fails(ledger: Ledger) -> bool:
    return ledger.with_rule.total.failed > ledger.with_rule.total.passed


def _rests_on_pile(ledger: Ledger) -> bool:
    return has_fallen(ledger.with_rule.total, ledger.no_pile.total)


def _explain(
    ledger: Ledger, asker: Asker, others: Sequence[str], likely: Sequence[str]
) -> Inquiry[Conclusion]:
    while (arm := ledger.no_pile.total).scored < NO_PILE_ASKS and arm.unscored <= 2:
        yield from asker.marks([in_turn(ledger, arm.asked)], None)
    if arm.is_spoilt:
        return inconclusive(arm, "with no pile")
    if _rests_on_pile(ledger):
        return (yield from find_partners(ledger, asker, others, likely))
    seen = f"with no pile it passes {passes(arm)}"
    if arm.passed < _COMPLIES * arm.scored:
        return undecided(f"it has no effect of the margin's size, but {seen}: neither a default nor carried")
    without = ledger.without_rule.total
    if without.passed < _COMPLIES_IN_PILE * without.scored:
        return undecided(f"{seen}, but among the other rules only {passes(without)}")
    try:
        doubt = yield from _doubt_a_probe(ledger, asker)
    except OutOfCalls:
        doubt = "not every probe could be checked on its own"
    if ledger.no_pile.total.is_spoilt:
        return inconclusive(ledger.no_pile.total, "with no pile")
    seen = f"with no pile it passes {passes(ledger.no_pile.total)}"
    return (
        undecided(f"{seen}, but {doubt}") if doubt else Conclusion(Verdict.UNMEASURED, "model-default", seen)
    )


def _doubt_a_probe(ledger: Ledger, asker: Asker) -> Inquiry[str | None]:
    """An average hides one probe among many that needs the rule, and this verdict advises a cut."""
    variants: list[tuple[Arms, frozenset[str] | None, str]] = [
        (ledger.no_pile, None, "with no pile"),
        (ledger.without_rule, frozenset({ledger.rule}), "without the rule"),
    ]
    for arms, without, where in variants:
        seen = dict(arms.of)
        while asks := [probe for probe, arm in seen.items() for _ in range(_passes_lacking(arm))]:
            for probe in asks:
                if seen[probe].asked >= _MOST_DOUBTED:
                    return f"the probe {probe} passes {seen[probe].passed} of {seen[probe].asked} {where}"
            for probe, mark in zip(asks, (yield from asker.marks(asks, without)), strict=True):
                seen[probe] = seen[probe].plus(mark)
    return None


def _passes_lacking(arm: Arm) -> int:
    """A probe is cleared by two passes, and three for each reply that is not one. At most four are asked."""
    return min(max(2 - arm.passed, 3 * (arm.asked - arm.passed) - arm.passed, 0), 4)
