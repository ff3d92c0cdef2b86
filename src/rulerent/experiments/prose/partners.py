"""Looks for the rules that carry a redundant rule, and for those that defeat an ignored one."""

from collections.abc import Sequence

from rulerent.core.effect import Arm
from rulerent.core.verdict import Verdict
from rulerent.experiments.prose.conclusion import Conclusion, passes, undecided
from rulerent.experiments.prose.inquiry import Asker, Inquiry, OutOfCalls
from rulerent.experiments.prose.ledger import Ledger
from rulerent.experiments.prose.search import SURE_ODDS, Search
from rulerent.stats.two_rates import TwoRates

FALL = 0.4
"""A pass rate that moves this far is taken to rest on the text that went."""
_REVIVAL = 0.6


def find_partners(
    ledger: Ledger, asker: Asker, others: Sequence[str], likely: Sequence[str]
) -> Inquiry[Conclusion]:
    """`likely` are tried first, as a shorter search."""
    probes = [p for p in ledger.probes if has_fallen(ledger.with_rule.of[p], ledger.no_pile.of[p])]
    probes = probes or list(ledger.probes)
    high = _smoothed([ledger.with_rule.of[probe] for probe in probes])
    low = _smoothed([ledger.no_pile.of[probe] for probe in probes])
    rates = TwoRates(max(min(low, high - FALL), 0.1), min(max(high, 0.5), 0.9))
    search = Search(asker, probes, rates, frozenset({ledger.rule}), to_high=False)
    seen = f"with no pile it passes {passes(ledger.no_pile.total)}"
    try:
        partners: tuple[str, ...] = ()
        if likely and len(likely) < len(others) and (yield from search.turns(likely)):
            partners = yield from search.culprits(likely)
        if not partners:
            turned = (yield from search.turns(others, SURE_ODDS)) if others else False
            if turned is False:
                return (yield from _carried_by_no_rule(search, seen))
            partners = (yield from search.culprits(others)) if turned else ()
    except OutOfCalls:
        partners = ()
    if not partners:
        return _redundant(f"{seen}, so other text carries it, but the search could not tell which")
    partners = tuple(rule for rule in others if rule in partners)
    return _redundant(f"{seen}, and {(yield from _standing(search, partners))}", partners)


def _carried_by_no_rule(search: Search, seen: str) -> Inquiry[Conclusion]:
    """The fall may have been chance, so it is measured again."""
    if (yield from search.asker.is_high(search.probes, None, search.rates, SURE_ODDS)) is not False:
        return undecided(f"at first, {seen}, but more replies did not bear that out")
    return _redundant(f"{seen}, yet it passes with every rule gone: a heading or other text carries it")


def _standing(search: Search, partners: Sequence[str]) -> Inquiry[str]:
    """Whether the rule could be the one that is kept."""
    try:
        stands = yield from search.asker.is_high(search.probes, frozenset(partners), search.rates, SURE_ODDS)
    except OutOfCalls:
        stands = None
    if stands is None:
        return "it was not shown to work without its partners, so keep those"
    return "it works without its partners too" if stands else "it fails without its partners, so keep those"


def _redundant(note: str, partners: tuple[str, ...] = ()) -> Conclusion:
    return Conclusion(Verdict.UNMEASURED, "redundant", note, partners)


def find_conflicts(ledger: Ledger, asker: Asker, others: Sequence[str]) -> Inquiry[Conclusion]:
    low = max(_smoothed([ledger.with_rule.total]), 0.1)
    search = Search(asker, ledger.probes, TwoRates(low, min(low + _REVIVAL, 0.95)), frozenset(), to_high=True)
    note = f"with the full pile it passes {passes(ledger.with_rule.total)}"
    try:
        revived = (yield from search.turns(others, SURE_ODDS)) if others else False
        conflicts = (yield from search.culprits(others)) if revived else ()
    except OutOfCalls:
        revived, conflicts = None, ()
    if conflicts:
        note += ", and it passes once the rules that it conflicts with are gone"
    elif revived is False:
        note += ", and it fails as the only rule too"
    else:
        note += "; the search could not tell whether another rule defeats it"
    in_order = tuple(rule for rule in others if rule in conflicts)
    return Conclusion(Verdict.UNMEASURED, "ignored", note, conflicts=in_order)


def has_fallen(before: Arm, after: Arm) -> bool:
    return before.rate is not None and after.rate is not None and before.rate - after.rate >= FALL - 1e-9


def _smoothed(arms: Sequence[Arm]) -> float:
    return (sum(arm.passed for arm in arms) + 1) / (sum(arm.scored for arm in arms) + 2)
