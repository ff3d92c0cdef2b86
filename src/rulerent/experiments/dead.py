"""Finds the rules that grep refuses. The script goes on as if they had not matched."""

from collections.abc import Sequence

from rulerent.core.outcome import Scored
from rulerent.core.rule import Rule
from rulerent.experiments.control import Control
from rulerent.experiments.trials import Trials


def refused_rules(trials: Trials, control: Control, rules: Sequence[Rule]) -> dict[Rule, str]:
    """Each rule whose removal silences a complaint from grep, with the complaint."""
    case = max(control.outcomes, key=lambda case: len(control.outcomes[case].complaints))
    usual = control.outcomes[case].complaints
    found: dict[Rule, str] = {}

    def bisect(group: Sequence[Rule]) -> None:
        outcome = trials.without(case, group)
        remaining = list(outcome.complaints) if isinstance(outcome, Scored) else []
        silenced = [line for line in usual if remaining.count(line) < usual.count(line)]
        if len(group) > 1 and silenced:
            bisect(group[: len(group) // 2])
            bisect(group[len(group) // 2 :])
        elif silenced and not control.moved(case, outcome):
            found[group[0]] = silenced[0]

    # A rule with a second pattern may still fire by that one.
    candidates = [rule for rule in rules if len(rule.patterns) == 1 or rule.shape != "branch"]
    if usual and candidates:
        bisect(candidates)
    return found
