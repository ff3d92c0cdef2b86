"""The matrix in the form in which `--parts` takes what is known of whole rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.outcome import Scored, Unscored
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.control import Control
from rulerent.experiments.evidence import Evidence
from rulerent.experiments.matrix.observe import read_matrix
from rulerent.experiments.matrix.reading import Reading
from rulerent.experiments.observations import Observations
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials


@dataclass(frozen=True, kw_only=True)
class _MatrixEvidence(Evidence):
    seen: Observations

    def observations(self, rules: Sequence[Rule]) -> Observations:
        return self.seen

    def with_overlaps(self) -> Evidence:
        return self


class _Matches(Suspects):
    """No guess is needed."""

    def __init__(self, reading: Reading, control: Control) -> None:
        super().__init__((), control, reading.assignment.placeholders, False)
        self._near = {reading.assignment.cases[place]: reading.near(place) for place in reading.rows}

    def matching(self, case: Case) -> list[Rule]:
        return self._near.get(case, [])

    def likely(self, case: Case) -> list[Rule]:
        return self.matching(case)


def matrix_evidence(trials: Trials, assignment: Assignment) -> Evidence:
    reading = read_matrix(trials, assignment)
    seen, control = reading.observations(), Control(assignment.cases)
    for case, usual in zip(assignment.cases, reading.usual, strict=True):
        if isinstance(usual, Unscored):
            control.leave_out(case, usual)
        else:
            control.outcomes[case] = Scored(usual)
    for rule, moves in seen.moves.items():
        for move in moves:
            trials.overrule(move.case, [rule], Scored(move.after))
    overlaps = [overlap for overlap, _ in reading.overlaps()]
    return _MatrixEvidence(trials, control, _Matches(reading, control), overlaps, {}, seen.refused, seen=seen)
