"""Observes a list of patterns by filling its matrix once."""

from rulerent.experiments.assignment import Assignment
from rulerent.experiments.matrix.reading import Reading
from rulerent.experiments.observations import Observations
from rulerent.experiments.trials import Trials
from rulerent.policies.patterns.policy import PatternsPolicy


def observe(trials: Trials, assignment: Assignment) -> Observations:
    return read_matrix(trials, assignment).observations()


def read_matrix(trials: Trials, assignment: Assignment) -> Reading:
    """A trial is one pattern that the dialect's engine has tried on one case."""
    policy = trials.policy
    assert isinstance(policy, PatternsPolicy)
    [matrix] = trials.each(
        "matching",
        lambda cases: policy.matrix(cases, prefiltered=not assignment.exhaustive),
        [assignment.cases],
    )
    trials.count += matrix.evaluated
    trials.asked += matrix.evaluated
    return Reading(matrix, assignment)
