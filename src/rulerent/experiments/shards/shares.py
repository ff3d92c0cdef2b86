"""Who takes what. It follows from the rules and cases alone, so every machine works out the same."""

from collections.abc import Sequence

from rulerent.experiments.assignment import Assignment

_SPLIT_KINDS = ("hook", "command")
"""The other kinds answer in process, or all cases in one run, so a share of the cases would save little."""

Shares = list[list[int] | None]
"""For each shard, the places of its cases in the corpus. None where it has nothing to do."""


def deal(assignments: Sequence[Assignment], count: int) -> list[Shares]:
    """For each policy. The deal goes on from one policy to the next, so that small ones do not pile up."""
    dealt, turn = [], 0
    for assignment in assignments:
        shares: Shares = [None] * count
        for hand in _hands(assignment, count):
            shares[turn % count] = hand
            turn += 1
        dealt.append(shares)
    return dealt


def _hands(assignment: Assignment, count: int) -> list[list[int]]:
    cases = assignment.cases
    if assignment.policy.config.kind not in _SPLIT_KINDS or not cases:
        return [list(range(len(cases)))]
    # A flagged case costs more than another, and a corpus may well take turns between the two.
    order = sorted(range(len(cases)), key=lambda place: not cases[place].label.wants_flag)
    return [sorted(order[start::count]) for start in range(min(count, len(cases)))]
