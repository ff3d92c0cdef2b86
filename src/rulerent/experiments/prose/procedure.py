"""The sequential procedure: pairs for every rule, then follow-ups for those without an effect."""

import math
from collections.abc import Mapping, Sequence

from rulerent.core.effect import Arm, Effect, ProbeArms, ProbeClass, Procedure
from rulerent.core.verdict import Verdict
from rulerent.experiments.prose.conclusion import Conclusion, inconclusive, undecided
from rulerent.experiments.prose.follow_up import NO_PILE_ASKS, follow_up
from rulerent.experiments.prose.groups import FEWEST_GROUPS, group_count
from rulerent.experiments.prose.inquiry import allowance
from rulerent.experiments.prose.ledger import Closing, Ledger
from rulerent.experiments.prose.packing import PackedWaves, most_packed_pairs, most_waves
from rulerent.experiments.prose.sampling import sample
from rulerent.experiments.prose.trials import Examiner
from rulerent.experiments.prose.waves import SingleWaves, Waves
from rulerent.stats.evidence import interval

_CLASS_ASKS = 5
_NO_CASE = Effect(Verdict.UNMEASURED, "no-case")
_CONCLUSIONS = {
    Closing.HELPS: Conclusion(Verdict.LOAD_BEARING, None),
    Closing.HARMS: Conclusion(Verdict.BROKEN, None),
    Closing.CAPPED: undecided("a cap ended its sampling"),
    Closing.OUT_OF_PAIRS: undecided("it has had all the pairs that `max_pairs` allows"),
    Closing.FUTILE: undecided("the rest of the pairs that `max_pairs` allows were unlikely to decide it"),
}


def measure(
    probes_of: Mapping[str, Sequence[str]], rules: Sequence[str], examiner: Examiner, procedure: Procedure
) -> dict[str, Effect]:
    """The effect of each rule in `probes_of`. `rules` are all those of the pile, in its order."""
    ledgers = [Ledger(rule, probes, procedure.seed) for rule, probes in probes_of.items() if probes]
    waves: Waves = SingleWaves(examiner, procedure)
    if procedure.pack > 1:
        waves = PackedWaves(examiner, procedure, rules, len(ledgers))
    sample(ledgers, waves, procedure)
    idle = [ledger for ledger in ledgers if ledger.closing is Closing.NO_EFFECT]
    conclusions = follow_up(idle, rules, waves, examiner)
    conclusions |= {ledger: _conclusion(ledger) for ledger in ledgers if ledger not in conclusions}
    # No verdict rests on these calls, so they come last, where a cap costs least.
    if unclassed := [ledger for ledger in ledgers if _lacks_class(conclusions[ledger])]:
        waves.ask_no_pile(unclassed, _CLASS_ASKS)
    effects = {ledger.rule: _effect(ledger, conclusions, procedure.alpha) for ledger in ledgers}
    return {rule: effects.get(rule, _NO_CASE) for rule in probes_of}


def call_counts(probed: int, rules: int, procedure: Procedure) -> tuple[int, int]:
    """The calls to expect, going by the benchmark, and the most there can be. Retries are not counted."""
    if not probed:
        return 0, 0
    pairs = min(25 * (0.2 / procedure.margin) ** 0.7, procedure.max_pairs) * probed
    most_pairs = procedure.max_pairs * probed
    searches, most_searches = search_counts(probed, rules)
    follow_ups = 5 / procedure.pack * probed + searches
    if procedure.pack > 1:
        most_pairs = most_packed_pairs(probed, procedure)
        waves = min(60 * (0.2 / procedure.margin) ** 0.7, most_waves(procedure))
        # The few rules that are slow to close keep three groups going to the end.
        tail = min(probed / 10, FEWEST_GROUPS) * (most_waves(procedure) - waves) / 2
        pairs = min(waves * group_count(probed, procedure.pack), 25 * probed * waves / 60) + tail
    largest = 2 * most_pairs + probed * NO_PILE_ASKS + most_searches
    return min(round(2 * pairs + follow_ups), largest), largest


def search_counts(probed: int, rules: int) -> tuple[float, int]:
    """Those of `call_counts` that look for partners and conflicts. They are never packed."""
    return 0.5 * math.log2(rules + 1) * probed, allowance(rules) * probed


def _conclusion(ledger: Ledger) -> Conclusion:
    if ledger.closing in _CONCLUSIONS:
        return _CONCLUSIONS[ledger.closing]
    with_rule, without_rule = ledger.with_rule.total, ledger.without_rule.total
    if with_rule.unscored >= without_rule.unscored:
        return inconclusive(with_rule, "with the rule")
    return inconclusive(without_rule, "without the rule")


def _lacks_class(conclusion: Conclusion) -> bool:
    return conclusion.verdict in (Verdict.LOAD_BEARING, Verdict.BROKEN) or conclusion.reason == "ignored"


def _effect(ledger: Ledger, conclusions: Mapping[Ledger, Conclusion], alpha: float) -> Effect:
    conclusion, tally = conclusions[ledger], ledger.tally
    arms = ledger.with_rule, ledger.without_rule, ledger.no_pile
    defeated = [other.rule for other, found in conclusions.items() if ledger.rule in found.conflicts]
    is_measured = tally.pairs > 0 and not ledger.is_spoilt
    low, high = interval(ledger.views, alpha)
    return Effect(
        conclusion.verdict,
        conclusion.reason,
        conclusion.note,
        with_rule=ledger.with_rule.total,
        without_rule=ledger.without_rule.total,
        no_pile=ledger.no_pile.total,
        probes=tuple(ProbeArms(probe, *(arm.of[probe] for arm in arms)) for probe in ledger.probes),
        pairs=int(tally.pairs),
        delta=100 * tally.mirrored.mean if is_measured else None,
        interval=(0 - 100 * high, 0 - 100 * low) if is_measured else None,
        partners=conclusion.partners,
        conflicts=tuple(dict.fromkeys((*conclusion.conflicts, *defeated))),
        probe_class=_probe_class(ledger.no_pile.total),
    )


def _probe_class(no_pile: Arm) -> ProbeClass | None:
    if no_pile.asked < _CLASS_ASKS or no_pile.is_spoilt:
        return None
    if no_pile.passed >= 0.8 * no_pile.scored:
        return "generic-overlap"
    return "pile-specific" if no_pile.passed <= 0.3 * no_pile.scored else None
