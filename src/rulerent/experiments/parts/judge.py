"""From trials to the verdict of one part. The rows and their order are those of a whole rule."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulerent.core.case import Case, strings_in
from rulerent.core.outcome import Scored, Unscored
from rulerent.core.record import Move, PartResult
from rulerent.core.verdict import Verdict
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.evidence import Evidence
from rulerent.experiments.observations import resting_on
from rulerent.experiments.parts.reach import Reach
from rulerent.experiments.parts.runs import Runs, Trial
from rulerent.experiments.repeats import REPEATS_IN_DOUBT
from rulerent.experiments.verdicts import verdict_by_moves
from rulerent.syntax.alternatives.pattern import Part, Pattern


class Subject(NamedTuple):
    reach: Reach
    pattern: Pattern
    part: Part
    cases: Sequence[Case]
    """Those on which it can matter."""


class Use(NamedTuple):
    """A case that exercises a part, though it is decided alike without it."""

    trial: Trial
    """With whatever else acts taken out. The part decides this one, unless it is only `seen` to match."""
    seen: bool = False


def not_run(part: Part, why: str | None = None) -> PartResult:
    return PartResult(part.text, part.line, part.column, part.widens, note=why)


@dataclass(frozen=True)
class Judge:
    evidence: Evidence
    runs: Runs
    placeholders: Placeholders
    repeats: int

    def verdict(self, subject: Subject) -> PartResult:
        if refusal := subject.pattern.refusal(subject.part):
            return _inconclusive(subject, Unscored("no-parse", refusal))
        moves: list[Move] = []
        for case in self._cases(subject):
            before, after = self.evidence.control.outcomes[case], self._alone(subject, case)
            if isinstance(after, Unscored):
                failure = self._unsteadiness(subject, [Trial(case)]) or after
                return _inconclusive(subject, replace(failure, detail=f"without it: {failure.detail}"))
            if after.decision is not before.decision:
                moves.append(Move(case, before.decision, after.decision))

        lost = any(move.lost for move in moves)
        uses = [] if lost else self._uses(subject, moves)
        witnesses = self._witnesses(moves) or [use.trial for use in uses if not use.seen]
        if why := self._unsteadiness(subject, witnesses) or (None if lost else self._blind_spot(subject)):
            return _inconclusive(subject, why)
        return self._by_table(replace(not_run(subject.part), moves=tuple(moves)), uses)

    def _by_table(self, result: PartResult, uses: list[Use]) -> PartResult:
        outcomes = self.evidence.control.outcomes
        has_use = any(use.trial.case.accepts(outcomes[use.trial.case].decision) for use in uses)
        if result.moves:
            verdict, reason, note = verdict_by_moves(result.moves, has_use)
            return replace(result, verdict=verdict, reason=reason, note=note)
        result = replace(result, verdict=Verdict.UNMEASURED)
        if not uses:
            return replace(result, reason="no-case")
        trial = uses[0].trial
        partners = tuple(rule.id for rule in self.evidence.trials.rules.rules if rule in trial.removed)
        other = "another rule" if partners else "another alternative" if trial.inserted else "something else"
        return replace(
            result, reason="redundant", partners=partners, note=f"{other} decides {trial.case.id} too"
        )

    def _alone(self, subject: Subject, case: Case) -> Scored | Unscored:
        return self.runs.outcome(Trial(case).without([subject.part]))

    def _cases(self, subject: Subject) -> Sequence[Case]:
        """One case that should not matter is run too. If it does, they all are."""
        control = self.evidence.control
        chosen = set(subject.cases)
        if skipped := [case for case in control.outcomes if case not in chosen]:
            audited = random.Random(subject.part.off.at).choice(skipped)
            if control.moved(audited, self._alone(subject, audited)):
                return list(control.outcomes)
        return subject.cases

    def _uses(self, subject: Subject, moves: list[Move]) -> list[Use]:
        """The first. For a part that moves cases, the first among those that are decided rightly."""
        outcomes = self.evidence.control.outcomes
        cases = [case for case in subject.cases if not moves or case.accepts(outcomes[case].decision)]
        first = next((use for case in cases for use in self._uses_on(subject, case)), None)
        return [first] if first else []

    def _uses_on(self, subject: Subject, case: Case) -> Iterator[Use]:
        reach, pattern, part, _ = subject
        start = reach.acts.get(case, Trial(case))
        if start.removed and self.runs.differ(start, start.without([part])):
            yield Use(start)
        alone = start.without(part.rivals)
        shows = self.runs.differ(start, alone.without([part]))
        if shows and isinstance(self.runs.outcome(alone), Scored):
            if self.runs.differ(alone, alone.without([part])):
                yield Use(alone)
        elif case in reach.acts and not part.widens:
            # What stands in for it cannot be taken out: another pattern of its rule, or code that is no rule.
            texts = strings_in(self.placeholders.fill(case.input))
            if any(pattern.seems_to_need(part, text) for text in texts):
                yield Use(start, seen=True)

    def _witnesses(self, moves: list[Move]) -> list[Trial]:
        """One trial for each thing that will be said of the part. Every such trial, when in doubt."""
        firsts = {(move.lost, move.gained): move for move in reversed(moves)}
        return [Trial(move.case) for move in (moves if self.evidence.control.wary else firsts.values())]

    def _unsteadiness(self, subject: Subject, witnesses: list[Trial]) -> Unscored | None:
        for trial in witnesses:
            expected = subject.part.widens or trial.case in subject.reach.near
            times = self.repeats if expected and not self.evidence.control.wary else REPEATS_IN_DOUBT
            if why := self.runs.unsteadiness(trial.without([subject.part]), trial, times):
                return why
        return None

    def _blind_spot(self, subject: Subject) -> Unscored | None:
        """A case that was left out, and that might have shown the part at work."""
        rule = subject.reach.rule
        for case, why in self.evidence.control.left_out.items():
            if subject.part.widens or not rule.patterns or rule in self.evidence.suspects.matching(case):
                return resting_on(case, why)
        return None


def _inconclusive(subject: Subject, why: Unscored) -> PartResult:
    return replace(not_run(subject.part, why.detail), verdict=Verdict.INCONCLUSIVE, reason=why.reason)
