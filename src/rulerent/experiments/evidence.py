"""Gathers evidence on a policy by removing its rules, one trial at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rulerent.core.outcome import Scored, Unscored
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.confirmation import confirm
from rulerent.experiments.control import Control, measure_control, require_answers
from rulerent.experiments.dead import refused_rules
from rulerent.experiments.grouping import Grouping
from rulerent.experiments.instrument import check_reads_copy
from rulerent.experiments.observations import Observations, Overlap, resting_on
from rulerent.experiments.redundancy import Redundancy, is_unknown
from rulerent.experiments.screening import Screening
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials


@dataclass(frozen=True)
class Evidence:
    trials: Trials
    control: Control
    suspects: Suspects
    overlaps: Sequence[Overlap]
    unparsable: Mapping[Rule, str]
    refused: Mapping[Rule, str]

    def observations(self, rules: Sequence[Rule]) -> Observations:
        return Observations(
            self.control.record(self.trials.name),
            {rule: moves for rule in rules if (moves := _moves(self.trials, self.control, rule))},
            list(filter(self._stands, self.overlaps)),
            {rule: failure for rule in rules if (failure := self._failure(rule))},
            {rule: spot for rule in rules if (spot := self._blind_spot(rule))},
            self.refused,
            tuple(self.control.warnings),
        )

    def with_overlaps(self) -> "Evidence":
        """For a few rules that each lose a case, they are not looked for at first."""
        screening = _screening(self.trials, self.control, self.suspects, self.unparsable)
        found = _overlaps(self.trials, self.control, self.suspects, screening, screened=True)
        return replace(self, overlaps=found)

    def _failure(self, rule: Rule) -> Unscored | None:
        if rule in self.unparsable:
            return Unscored("no-parse", self.unparsable[rule])
        outcomes = (outcome for _, outcome in self.trials.known_of(rule, self.control.outcomes))
        failed = next((outcome for outcome in outcomes if isinstance(outcome, Unscored)), None)
        return failed and replace(failed, detail=f"without it: {failed.detail}")

    def _blind_spot(self, rule: Rule) -> Unscored | None:
        for case in self.control.cases if self.control.left_out else ():
            why = self.control.left_out.get(case)
            if why and (rule in self.suspects.matching(case) or not rule.patterns):
                return resting_on(case, why)
        return None

    def _stands(self, overlap: Overlap) -> bool:
        if overlap.case not in self.control.outcomes or not overlap.cut:
            return overlap.case in self.control.outcomes
        outcome = self.trials.without(overlap.case, overlap.cut)
        return isinstance(outcome, Scored) or is_unknown(outcome)


def gather_evidence(trials: Trials, assignment: Assignment) -> Evidence:
    """There must be cases."""
    control = measure_control(trials, assignment.cases)
    everything = trials.rules.rules
    suspects = Suspects(everything, control, assignment.placeholders, trials.watching)
    unparsable: dict[Rule, str] = {}
    if trials.policy.runs_program:
        if not assignment.exploring:
            check_reads_copy(trials, control, suspects)
        errors = {rule: trials.rules.file_of(rule).syntax_error(rule) for rule in everything}
        unparsable = {rule: error for rule, error in errors.items() if error}
    screening = _screening(trials, control, suspects, unparsable)
    wanted = [rule for rule in assignment.wanted if rule not in unparsable]

    overlaps: list[Overlap] = []
    refused: dict[Rule, str] = {}
    if assignment.single or assignment.exhaustive:
        screening.try_all(wanted)
    elif assignment.is_narrow:
        _screen(trials, control, Screening(trials, control, suspects, wanted))
    # A rule that loses a case has its verdict. Any other verdict depends on what the other rules do.
    losing = (any(move.lost for move in _moves(trials, control, rule)) for rule in wanted)
    if not assignment.is_narrow or not all(losing):
        screened = assignment.is_narrow or not assignment.exhaustive
        overlaps = _overlaps(trials, control, suspects, screening, screened)
        refused = refused_rules(trials, control, screening.working())
    if trials.policy.runs_program:
        confirm(trials, control, suspects, wanted, overlaps)
        require_answers(trials, control)
        unparsable |= _refused_by_language(trials, control, wanted)
    return Evidence(trials, control, suspects, overlaps, unparsable, refused)


def _screening(
    trials: Trials, control: Control, suspects: Suspects, unparsable: Mapping[Rule, str]
) -> Screening:
    return Screening(trials, control, suspects, [one for one in trials.rules.rules if one not in unparsable])


def _moves(trials: Trials, control: Control, rule: Rule) -> list[Move]:
    return [
        Move(case, control.outcomes[case].decision, after.decision)
        for case, after in trials.known_of(rule, control.outcomes)
        if isinstance(after, Scored) and control.moved(case, after)
    ]


def _screen(trials: Trials, control: Control, screening: Screening) -> Grouping:
    grouping = screening.try_suspects()
    if surprise := screening.try_the_rest(grouping):
        control.warnings.append(f"Policy {trials.name!r} was swept exhaustively, since {surprise}.")
        screening.try_all(screening.working())
    return grouping


def _overlaps(
    trials: Trials, control: Control, suspects: Suspects, screening: Screening, screened: bool
) -> list[Overlap]:
    grouping = _screen(trials, control, screening) if screened else screening.try_suspects()
    require_answers(trials, control)
    return Redundancy(trials, control, suspects, grouping, screening.working()).overlaps()


def _refused_by_language(trials: Trials, control: Control, rules: Sequence[Rule]) -> dict[Rule, str]:
    """The check that takes another program. It is spared where running the variant has proved as much."""

    def needs_check(rule: Rule) -> bool:
        language = trials.rules.file_of(rule).language
        shows = any(control.moved(*known) for known in trials.known_of(rule, control.outcomes))
        return bool(language and language.check_command and (shows or language.parses_as_it_runs))

    doubted = [rule for rule in rules if needs_check(rule)]
    errors = trials.each("checking syntax", trials.policy.syntax_error, doubted)
    return {rule: error for rule, error in zip(doubted, errors, strict=True) if error}
