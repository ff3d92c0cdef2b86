"""Repeats the trials that verdicts rest on. Two baseline runs miss half of all coin flips."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.outcome import Scored, Unscored
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.control import Control, answer, flaky, recheck, unsteadiness
from rulerent.experiments.redundancy import Overlap
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials

_TRIALS_A_CASE = 7
"""A large policy repeats its expected results with what screening leaves of this, and at least once."""
_LARGE = 50
_MOST_REPEATS = 5
_REPEATS_IN_DOUBT = 8


@dataclass(frozen=True)
class Witness:
    case: Case
    removed: frozenset[Rule]
    expected: bool
    """The rules' patterns match the case. Chance is a likelier cause where they do not."""


def confirm(
    trials: Trials, control: Control, suspects: Suspects, rules: Sequence[Rule], overlaps: Sequence[Overlap]
) -> None:
    """Leaves a flaky case out of the control, and marks a flaky removal as unscored."""
    done: set[Witness] = set()
    while witnesses := [
        one for one in _witnesses(trials, control, suspects, rules, overlaps) if one not in done
    ]:
        spare = (_TRIALS_A_CASE * len(control.outcomes) - trials.count) // len(witnesses)
        is_thrifty = len(rules) >= _LARGE and trials.count < len(rules) * len(control.outcomes)
        usual = max(1, min(spare, _MOST_REPEATS)) if is_thrifty else _MOST_REPEATS
        usual = _REPEATS_IN_DOUBT if control.wary else usual
        jobs = [(one, usual if one.expected else _REPEATS_IN_DOUBT) for one in witnesses]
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
    first = trials.without(case, witness.removed)
    for turn in range(1 if answer(first) == "timeout" else times):
        if turn % 2:
            if answer(outcome := trials.again(case)) != answer(usual):
                return flaky(usual, outcome), True
        elif answer(outcome := trials.again(case, witness.removed)) != answer(first):
            why = unsteadiness(trials, case, usual)
            return why or flaky(first, outcome), why is not None
    return None


def _witnesses(
    trials: Trials, control: Control, suspects: Suspects, rules: Sequence[Rule], overlaps: Sequence[Overlap]
) -> list[Witness]:
    """For each rule, one trial for each thing that will be said of it. Every such trial, when in doubt."""
    likely = {case: set(suspects.likely(case)) for case in control.outcomes}
    chosen: dict[Witness, None] = {}
    for rule in rules:
        claims: dict[object, list[Witness]] = {}
        for case, usual in control.outcomes.items():
            outcome = trials.known(case, rule)
            if isinstance(outcome, Scored) and control.moved(case, outcome):
                move = Move(case, usual.decision, outcome.decision)
                claims.setdefault((move.lost, move.gained), []).append(
                    Witness(case, frozenset([rule]), rule in likely[case])
                )
            elif isinstance(outcome, Unscored) and outcome.reason != "flaky":
                claims.setdefault("fails", [Witness(case, frozenset([rule]), True)])
        for overlap in overlaps if not claims else ():
            if rule in overlap.rules and overlap.cut and overlap.case in likely:
                witness = Witness(
                    overlap.case, frozenset(overlap.cut), likely[overlap.case].issuperset(overlap.cut)
                )
                if isinstance(trials.without(witness.case, witness.removed), Scored):
                    claims.setdefault("overlaps", []).append(witness)
        for candidates in claims.values():
            chosen |= dict.fromkeys(
                candidates if control.wary else [max(candidates, key=lambda one: one.expected)]
            )
    return list(chosen)
