"""Samples every rule until the evidence closes it."""

from collections.abc import Sequence

from rulerent.core.effect import MOST_UNSCORED, Procedure
from rulerent.experiments.prose.ledger import Closing, Ledger
from rulerent.experiments.prose.waves import Waves
from rulerent.stats.evidence import Tally, against_margin, discovery_bar, evidence
from rulerent.stats.outlook import Goals, chance_of_at_least, fewest_pairs, reachable

HELP_WEIGHT, HARM_WEIGHT = 0.8, 0.2
"""Most rules that do anything help, so that side gets most of alpha."""
_NO_ACCIDENT = 0.001
_EFFECTS = (Closing.HELPS, Closing.HARMS)


def sample(ledgers: Sequence[Ledger], waves: Waves, procedure: Procedure) -> None:
    """Leaves every ledger closed."""
    while still_open := [ledger for ledger in ledgers if ledger.closing is None]:
        goals = _lowest_goals(ledgers, procedure)
        waves.ask_pairs({ledger: _need(ledger, goals, waves.most) for ledger in still_open})
        _close_effects(ledgers, procedure.alpha)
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


def _close_effects(ledgers: Sequence[Ledger], alpha: float) -> None:
    """A rule that closed otherwise can still be found here: the bar holds only if all who lower it are."""
    values = {}
    for ledger in ledgers:
        if not ledger.is_spoilt:
            helps = min(evidence(view, 0) for view in ledger.views)
            harms = min(evidence(view.mirrored, 0) for view in ledger.views)
            values[ledger, Closing.HELPS] = HELP_WEIGHT * helps
            values[ledger, Closing.HARMS] = HARM_WEIGHT * harms
    bar = discovery_bar(values.values(), len(ledgers), alpha)
    for (ledger, closing), value in values.items():
        if value >= bar:
            ledger.closing = closing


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
    # A view is expected to grow as it has so far: unscored and shared pairs do not add to it.
    left = (most - ledger.waves) / (ledger.waves + 1)
    outlooks = [reachable(view, goals, left * (view.pairs + 1)) for view in _weakest_views(ledger)]
    return not any(map(all, zip(*outlooks, strict=True)))
