"""What the sweep of whole rules has shown about one rule, as far as its parts need it."""

from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.rule import Rule
from rulerent.experiments.evidence import Evidence
from rulerent.experiments.parts.runs import Trial


@dataclass(frozen=True)
class Reach:
    rule: Rule
    acts: dict[Case, Trial]
    """The cases that it acts on, each with the rules gone that would stand in for it."""
    near: list[Case]
    """Those, and the cases that its patterns seem to match or whose output it changes."""


def reach_of(rule: Rule, evidence: Evidence, likely: dict[Case, list[Rule]]) -> Reach:
    control = evidence.control
    acts, near = {}, []
    overlaps = {one.case: one for one in reversed(evidence.overlaps) if rule in one.rules}
    for case in control.outcomes:
        known = evidence.trials.known(case, rule)
        overlap = overlaps.get(case)
        if known and control.moved(case, known):
            acts[case] = Trial(case)
        elif overlap:
            # A rule outside the cut takes the place of the cut's first.
            partners = set(overlap.cut) - {rule} if rule in overlap.cut else set(overlap.cut[1:])
            acts[case] = Trial(case, frozenset(partners))
        if case in acts or rule in likely[case] or (known and control.differs(case, known)):
            near.append(case)
    return Reach(rule, acts, near)
