"""Observations as they are stored: rules and cases go by their ids."""

from msgspec import Struct

from rulerent.core.outcome import Decision, Unscored
from rulerent.core.record import Move
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import Observations, Overlap, baseline_of

_DECISIONS = {"n": Decision.NOTHING, "a": Decision.ALLOW, "k": Decision.ASK, "d": Decision.DENY}
_LETTERS = {decision: letter for letter, decision in _DECISIONS.items()}


class StoredOverlap(Struct):
    case: str
    rules: list[str]
    cut: list[str]


class StoredObservations(Struct):
    decisions: str
    """A letter for each case that is not left out, in the corpus's order."""
    left_out: dict[str, Unscored]
    moves: dict[str, list[tuple[str, Decision, Decision]]]
    overlaps: list[StoredOverlap]
    failures: dict[str, Unscored]
    blind_spots: dict[str, Unscored]
    refused: dict[str, str]
    warnings: list[str]
    why_not_warm: str | None = None


def stored(seen: Observations) -> StoredObservations:
    return StoredObservations(
        "".join(_LETTERS[decision] for _, decision in seen.baseline.decisions),
        {case.id: why for case, why in seen.baseline.left_out},
        {
            rule.id: [(move.case.id, move.before, move.after) for move in moves]
            for rule, moves in seen.moves.items()
        },
        [
            StoredOverlap(one.case.id, [rule.id for rule in one.rules], [rule.id for rule in one.cut])
            for one in seen.overlaps
        ],
        {rule.id: why for rule, why in seen.failures.items()},
        {rule.id: why for rule, why in seen.blind_spots.items()},
        {rule.id: why for rule, why in seen.refused.items()},
        list(seen.warnings),
        seen.why_not_warm,
    )


def restored(kept: StoredObservations, assignment: Assignment) -> Observations:
    """Raises LookupError or ValueError if they were not made of the assignment's rules and cases."""
    rules = {rule.id: rule for rule in assignment.policy.rules}
    cases = {case.id: case for case in assignment.cases}
    scored = (case for case in assignment.cases if case.id not in kept.left_out)
    decisions = [(case, _DECISIONS[letter]) for case, letter in zip(scored, kept.decisions, strict=True)]
    return Observations(
        baseline_of(assignment.name, decisions, [(cases[name], why) for name, why in kept.left_out.items()]),
        {
            rules[name]: [Move(cases[case], before, after) for case, before, after in moves]
            for name, moves in kept.moves.items()
        },
        [
            Overlap(
                cases[one.case],
                tuple(rules[name] for name in one.rules),
                tuple(rules[name] for name in one.cut),
            )
            for one in kept.overlaps
        ],
        {rules[name]: why for name, why in kept.failures.items()},
        {rules[name]: why for name, why in kept.blind_spots.items()},
        {rules[name]: why for name, why in kept.refused.items()},
        kept.warnings,
        kept.why_not_warm,
    )
