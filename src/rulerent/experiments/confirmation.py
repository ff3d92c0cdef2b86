"""Repeats the trials that verdicts rest on. Two baseline runs miss half of all coin flips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.outcome import Scored, Unscored, answer
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.control import Control, flaky, recheck, unsteadiness
from rulerent.experiments.observations import Overlap
from rulerent.experiments.repeats import REPEATS_IN_DOUBT, USUAL_REPEATS
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials

_TRIALS_A_CASE = 7
"""A large policy repeats its expected results with what screening leaves of this, and at least once."""
_LARGE = 50


@dataclass(frozen=True)
class Witness:
    case: Case
    removed: frozenset[Rule]
    """Empty where only the untouched policy is run again."""
    expected: bool
    """The rules' patterns match the case. Chance is a likelier cause where they do not."""


def confirm(
    trials: Trials, control: Control, suspects: Suspects, rules: Sequence[Rule], overlaps: Sequence[Overlap]
) -> None:
    """Leaves a flaky case out of the control, and marks a flaky removal as unscored."""
    done: set[Witness] = set()

    def pending() -> list[Witness]:
        found = _Witnesses(trials, control, suspects, overlaps)
        return list(dict.fromkeys(one for rule in rules for one in found.of(rule) if one not in done))

    while witnesses := pending():
        spare = (_TRIALS_A_CASE * len(control.outcomes) - trials.asked) // len(witnesses)
        is_thrifty = len(rules) >= _LARGE and trials.asked < len(rules) * len(control.outcomes)
        usual = max(1, min(spare, USUAL_REPEATS)) if is_thrifty else USUAL_REPEATS
        if is_thrifty and trials.cache:
            usual = trials.cache.at_most("repeats", usual)
        usual = REPEATS_IN_DOUBT if control.wary else usual
        jobs = [(one, usual if one.expected else REPEATS_IN_DOUBT) for one in witnesses]
        results = trials.each("repeating what counts", lambda job: _repeat(trials, control, *job), jobs)
        done.update(witnesses)
        was_wary = control.wary
        for witness, result in zip(witnesses, results, strict=True):
            if result and witness.case in control.outcomes:
                control.wary = True
                why, in_baseline = result
                if in_baseline:
                    control.leave_out(witness.case, why)
                else:
                    trials.overrule(witness.case, witness.removed, why)
        if control.wary and not was_wary:
            recheck(trials, control)
            done.clear()


def _repeat(trials: Trials, control: Control, witness: Witness, times: int) -> tuple[Unscored, bool] | None:
    """How the witness is flaky, and whether the untouched policy is so too."""
    case, usual = witness.case, control.outcomes[witness.case]
    first = trials.without(case, witness.removed) if witness.removed else usual
    for turn in range(1 if answer(first) == "timeout" else times):
        if turn % 2 or not witness.removed:
            if answer(outcome := trials.again(case)) != answer(usual):
                return flaky(usual, outcome), True
        elif answer(outcome := trials.again(case, witness.removed)) != answer(first):
            why = unsteadiness(trials, case, usual)
            return why or flaky(first, outcome), why is not None
    return None


class _Witnesses:
    """For each rule, one trial for each thing that will be said of it. Every such trial, when in doubt."""

    def __init__(
        self, trials: Trials, control: Control, suspects: Suspects, overlaps: Sequence[Overlap]
    ) -> None:
        self._trials, self._control, self._overlaps = trials, control, overlaps
        self._likely = {case: set(suspects.likely(case)) for case in control.outcomes}

    def of(self, rule: Rule) -> Iterator[Witness]:
        for candidates in self._of_removal(rule) or self._of_overlap(rule) or self._of_silence(rule):
            if self._control.wary:
                yield from candidates
                continue
            best = max(candidates, key=lambda one: one.expected)
            yield best
            # A rule that has a case of its own can still be credited with another that merely flipped.
            if best.expected:
                yield from [one for one in candidates if not one.expected][:1]

    def _of_removal(self, rule: Rule) -> list[list[Witness]]:
        claims: dict[object, list[Witness]] = {}
        for case, outcome in self._trials.known_of(rule, self._control.outcomes):
            if isinstance(outcome, Scored) and self._control.moved(case, outcome):
                move = Move(case, self._control.outcomes[case].decision, outcome.decision)
                witness = Witness(case, frozenset([rule]), rule in self._likely[case])
                claims.setdefault((move.lost, move.gained), []).append(witness)
            elif isinstance(outcome, Unscored) and outcome.reason != "flaky":
                claims.setdefault("fails", [Witness(case, frozenset([rule]), True)])
        return list(claims.values())

    def _of_overlap(self, rule: Rule) -> list[list[Witness]]:
        candidates = [
            Witness(overlap.case, frozenset(overlap.cut), rule in self._likely[overlap.case])
            for overlap in self._overlaps
            if rule in overlap.rules
            and overlap.cut
            and overlap.case in self._likely
            and isinstance(self._trials.without(overlap.case, overlap.cut), Scored)
        ]
        return [candidates] if candidates else []

    def _of_silence(self, rule: Rule) -> list[list[Witness]]:
        """A rule that matches a missed case and does nothing may be one that fires only now and then."""
        candidates = [
            Witness(case, frozenset(), True)
            for case, usual in self._control.outcomes.items()
            if rule in self._likely[case] and not case.accepts(usual.decision)
        ]
        return [candidates] if candidates else []
