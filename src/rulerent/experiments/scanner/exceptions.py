"""Finds the entries of an allowlist that some case needs. Taking one out can only add findings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rulerent.core.case import Case
from rulerent.core.outcome import Scored
from rulerent.core.rule import Rule
from rulerent.experiments.scanner.codes import separating_runs
from rulerent.experiments.scanner.runs import Runs

_FEW = 8


@dataclass
class Exceptions:
    rules: Sequence[Rule]
    excused: list[Case] = field(default_factory=list)
    """The cases that pass only because of them."""
    odd: list[Case] = field(default_factory=list)
    """Those that failed, or lost a finding."""


def try_exceptions(runs: Runs, rules: Sequence[Rule]) -> Exceptions:
    """Each entry that a case may need is removed alone. The detectors stay, or the two would cancel out."""
    found = Exceptions(rules)
    if not rules:
        return found
    for case, outcome in runs.without_each("removing the exceptions", [rules])[0].items():
        if runs.control.moved(case, outcome):
            is_excused = isinstance(outcome, Scored) and not runs.flags(case)
            (found.excused if is_excused else found.odd).append(case)
    if found.excused:
        suspects = rules if len(rules) <= _FEW else _suspects(runs, rules, found.excused)
        for seen in runs.without_each("removing exceptions alone", ([rule] for rule in suspects)):
            found.odd += [
                case
                for case, outcome in seen.items()
                if runs.control.moved(case, outcome) and case not in found.excused
            ]
    return found


def _suspects(runs: Runs, rules: Sequence[Rule], cases: Sequence[Case]) -> list[Rule]:
    """An entry that was gone in a run in which a case still passed is not needed by that case."""
    groups = separating_runs(rules)
    seen = list(zip(groups, runs.without_each("removing exceptions in groups", groups), strict=True))
    suspects: set[Rule] = set()
    for case in cases:
        spared = (group for group, outcomes in seen if not runs.control.moved(case, outcomes[case]))
        suspects |= set(rules).difference(*spared)
    return [rule for rule in rules if rule in suspects]
