"""Which rules of a list bear on which cases, without a sweep."""

from collections.abc import Collection, Sequence

from rulerent.core.case import Case
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.policies.patterns.policy import PatternsPolicy
from rulerent.project.rules import PolicyRules


def near_rules(
    policy: PolicyRules, rules: Collection[Rule], cases: Sequence[Case], placeholders: Placeholders
) -> dict[Case, list[Rule]]:
    """For each case that has any, those of the rules that match it, or whose match is unknown."""
    if not rules or not cases:
        return {}
    matrix = PatternsPolicy(policy, None, placeholders).matrix(cases, prefiltered=True, only=rules)
    return {cases[place]: matrix.near(place, rules) for place in matrix.rows}
