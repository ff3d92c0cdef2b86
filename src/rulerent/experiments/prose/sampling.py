"""Samples every rule until the evidence closes it."""

from collections.abc import Mapping, Sequence

from rulerent.core.effect import MOST_UNSCORED, Procedure
from rulerent.experiments.prose.ledger import Closing, Ledger
from rulerent.experiments.prose.waves import Waves
from rulerent.stats.evidence import Tally, against_margin, discovery_bar, evidence
from rulerent.stats.outlook import Goals, chance_of_at_least, fewest_pairs, is_reachable

HELP_WEIGHT, HARM_WEIGHT = 0.8, 0.2
"""Most rules that do anything help, so that side gets most of alpha."""
_NEAR = 0.25
_NO_ACCIDENT = 0.001
_EFFECTS = (Closing.HELPS, Closing.HARMS)
Values = Mapping[Ledger, Mapping[Closing, float]]


def sample(ledgers: Sequence[Ledger], waves: Waves, procedure: Procedure) -> None:
    """Leaves every ledger closed."""
    values = {ledger: _values(ledger) for ledger in ledgers}
    while still_open := [ledger for ledger in ledgers if ledger.closing is None]:
        goals, waiting = _lowest_goals(ledgers, procedure), _waiting(values, procedure.alpha)
        waves.ask_pairs({o: 0 if o in waiting else _need(o, goals, waves.most) for o in still_open})
        values |= {ledger: _values(ledger) for ledger in still_open}
        _close_effects(values, procedure.alpha)
        for ledger in still_open:
            ledger.closing = ledger.closing or _closing(ledger, goals, waves.most)
    for ledger in ledgers:
        if ledger.is_spoilt:
            ledger.closing = Closing.UNSCORED


def _lowest_goals(ledgers: Sequence[Ledger], procedure: Procedure) -> Goals:
    """As they would be if every open rule turned out to have an effect."""
    most_found = sum(ledger.closing in (None, *_EFFECTS) for ledger in ledgers)
    bar = len(ledgers) / (procedure.alpha * most_found)
    return Goals(bar / HELP_WEIGHT, bar / HARM_WEIGHT, 1 / procedure.alpha, procedure.margin)


def _need(ledger: Ledger, goals: Goals, most: int) -> int:
    return max(fewest_pairs(view, goals, most - ledger.waves) for view in _weakest_views(ledger))


def _weakest_views(ledger: Ledger) -> set[Tally]:
    return {
        min(ledger.views, key=lambda view: evidence(view, 0)),
        min(ledger.views, key=lambda view: evidence(view.mirrored, 0)),
    }


def _values(ledger: Ledger) -> dict[Closing, float]:
    """What the rule puts into the pool. A spoilt one must not lower the bar for others."""
    if ledger.is_spoilt:
        return dict.fromkeys(_EFFECTS, 0)
    return {
        Closing.HELPS: HELP_WEIGHT * min(evidence(view, 0) for view in ledger.views),
        Closing.HARMS: HARM_WEIGHT * min(evidence(view.mirrored, 0) for view in ledger.views),
    }


def _close_effects(values: Values, alpha: float) -> None:
    """A rule that closed otherwise can still be found here: the bar holds only if all who lower it are."""
    bar = discovery_bar((value for own in values.values() for value in own.values()), len(values), alpha)
    for ledger, own in values.items():
        if max(own.values()) >= bar:
            ledger.closing = max(own, key=own.__getitem__)


def _waiting(values: Values, alpha: float) -> set[Ledger]:
    """The rules that will close with no more pairs if the others that are nearly there do."""
    best = {
        ledger: max(own.values()) for ledger, own in values.items() if ledger.closing in (None, *_EFFECTS)
    }
    near = [ledger for ledger, value in best.items() if value >= _NEAR / alpha]
    return {ledger for ledger in near if best[ledger] >= len(values) / (alpha * len(near))}


def _closing(ledger: Ledger, goals: Goals, most: int) -> Closing | None:
    if ledger.is_spoilt:
        return Closing.UNSCORED if ledger.waves >= most or _stays_spoilt(ledger, most) else None
    if all(against_margin(view, goals.margin) >= goals.within for view in ledger.views):
        return Closing.NO_EFFECT
    if ledger.waves >= most:
        return Closing.OUT_OF_PAIRS
    return Closing.FUTILE if _is_futile(ledger, goals, most) else None


def _stays_spoilt(ledger: Ledger, most: int) -> bool:
    unscored = max(ledger.with_rule.total.unscored, ledger.without_rule.total.unscored)
    if unscored > MOST_UNSCORED * most:
        return True
    return chance_of_at_least(unscored, ledger.waves, MOST_UNSCORED) < _NO_ACCIDENT


def _is_futile(ledger: Ledger, goals: Goals, most: int) -> bool:
    """Judged on all the pairs, shrunk to the smallest view: the weakest view is weak partly by chance."""
    if ledger.waves < most / 3:
        return False
    share = min(view.pairs for view in ledger.views) / ledger.tally.pairs
    seen = Tally(*(share * count for count in ledger.tally))
    return not is_reachable(seen, goals, seen.pairs * (most - ledger.waves) / ledger.waves)
