"""The control: what the untouched policy says to each case, and whether it always says so."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from rulerent.core.case import Case
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Decision, Outcome, Scored, Unscored, answer
from rulerent.core.record import Baseline
from rulerent.experiments.fidelity import baseline_infidelity
from rulerent.experiments.observations import baseline_of
from rulerent.experiments.repeats import REPEATS_FOR_A_COIN
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import Variant

_SCOUTS = 6
_SLOW_FAILURE_SECONDS = 2
_ASKS_FOR_BRANCH = re.compile(rb"--show-current|--abbrev-ref|symbolic-ref")
_CHANCE = re.compile(
    rb"(?m)^(?=.*(\bS?RANDOM\b|\brandom(\.\w+)?\(|\brand(int|range|omInt)\(|\burandom\())"
    rb".*(\bif\b| [<>]=? *[\d.]| -(lt|le|gt|ge|eq|ne) |% *\d\b|==)"
)
"""A random number that is tested. One that only names a log file decides nothing."""


@dataclass
class Control:
    cases: Sequence[Case]
    outcomes: dict[Case, Scored] = field(default_factory=dict)
    """The cases that trials can be compared with."""
    left_out: dict[Case, Unscored] = field(default_factory=dict)
    noisy: set[Case] = field(default_factory=set)
    """Their wording changes from run to run, so only their decision is compared."""
    wary: bool = False
    """Chance is known to play a part, so every result is repeated more."""
    warnings: list[str] = field(default_factory=list)

    def moved(self, case: Case, outcome: Outcome) -> bool:
        return answer(outcome) != answer(self.outcomes[case])

    def differs(self, case: Case, outcome: Outcome) -> bool:
        """Whether anything at all shows of a removal: a failure, another decision, or other words."""
        if self.moved(case, outcome) or not isinstance(outcome, Scored):
            return True
        return case not in self.noisy and outcome.output != self.outcomes[case].output

    def leave_out(self, case: Case, why: Unscored) -> None:
        self.outcomes.pop(case, None)
        self.left_out[case] = why
        self.wary |= why.reason == "flaky"

    def decisions(self) -> list[tuple[Case, Decision]]:
        """A case that the policy is not asked about gets no decision, as it would under the agent."""
        scored = (case for case in self.cases if case not in self.left_out)
        return [
            (case, self.outcomes[case].decision if case in self.outcomes else Decision.NOTHING)
            for case in scored
        ]

    def record(self, policy: str) -> Baseline:
        left_out = [(case, self.left_out[case]) for case in self.cases if case in self.left_out]
        return baseline_of(policy, self.decisions(), left_out)


def flaky(first: Outcome, second: Outcome) -> Unscored:
    return Unscored("flaky", "the same input gave " + " and ".join(sorted((answer(first), answer(second)))))


def unsteadiness(trials: Trials, case: Case, usual: Outcome) -> Unscored | None:
    """Runs the untouched policy until it gives another answer, or has shown that it does not."""
    for _ in range(REPEATS_FOR_A_COIN):
        if answer(outcome := trials.run(case, Variant())) != answer(usual):
            return flaky(usual, outcome)
    return None


def measure_control(trials: Trials, cases: Sequence[Case]) -> Control:
    control = Control(cases)
    if not cases:
        control.warnings.append(
            f"Policy {trials.name!r} has NO CORPUS, so none of its rules is tested. Give it one with "
            "`corpus`."
        )
        return control
    asked = [case for case in cases if trials.policy.applies(case)]
    if not asked:
        message = (
            f"The agent would call policy {trials.name!r} on none of its cases, so nothing was measured. "
            "Check its `event` and `matcher`."
        )
        raise MeasurementError(message, slug="never-called")

    runs = _run_twice(trials, asked)
    if why := baseline_infidelity(trials):
        trials.start_over_plainly()
        runs = _run_twice(trials, asked)
        control.warnings.append(f"Policy {trials.name!r} was swept on plain processes, since {why}.")
    for case, (plain, watched) in runs.items():
        outcome = trials.unmasked(watched) if answer(plain) == answer(watched) else flaky(plain, watched)
        if isinstance(outcome, Unscored):
            control.leave_out(
                case, plain if isinstance(plain, Unscored) and outcome.reason != "flaky" else outcome
            )
        else:
            control.outcomes[case] = outcome
            if isinstance(plain, Scored) and plain.output != outcome.output:
                control.noisy.add(case)
    trials.usual_marks = frozenset(mark for outcome in control.outcomes.values() for mark in outcome.marks)
    if not trials.watching:
        control.warnings.append(
            f"Policy {trials.name!r} answers differently when it is traced, so a crash that it catches "
            "itself goes unseen."
        )

    control.wary |= trials.policy.runs_program and any(
        _CHANCE.search(file.content) for file in (*trials.rules.files, *trials.rules.programs)
    )
    if control.wary:
        recheck(trials, control)
    require_answers(trials, control)
    wanted = [case for case in control.outcomes if case.label.wants_flag]
    if (
        trials.policy.runs_program
        and wanted
        and not any(outcome.decision.flags for outcome in control.outcomes.values())
    ):
        control.warnings.append(_flags_nothing(trials, wanted))
    return control


def _flags_nothing(trials: Trials, wanted: Sequence[Case]) -> str:
    start = f"Policy {trials.name!r} flags NO case, though {len(wanted)} should be."
    asks_git = any(_ASKS_FOR_BRANCH.search(file.content) for file in trials.rules.files)
    if asks_git and not any(case.branch for case in wanted):
        return f'{start} It asks git for the branch, and they have none. Write some with "branch": "main".'
    return (
        f"{start} If these are not what it guards, give it cases of your own. Else it ends early, or answers "
        "in a form that does not count: run its command by hand on a miss that `rulerent bench` lists, "
        f"such as {wanted[0].file}:{wanted[0].line}."
    )


def recheck(trials: Trials, control: Control) -> None:
    cases = list(control.outcomes)
    found = trials.each(
        "looking for flaky cases", lambda case: unsteadiness(trials, case, control.outcomes[case]), cases
    )
    for case, why in zip(cases, found, strict=True):
        if why:
            control.leave_out(case, why)


def require_answers(trials: Trials, control: Control) -> None:
    if control.cases and not control.outcomes:
        case, why = next(iter(control.left_out.items()))
        remedy = (
            "Make its command work from the project's root."
            if trials.policy.runs_program
            else "`rulerent explain` shows what is known of a call."
        )
        notes = [note for file in trials.rules.files for note in file.warnings]
        raise MeasurementError(
            f"Policy {trials.name!r} gave no steady answer to any case, so nothing was measured. "
            f"On {case.file}:{case.line}: {why.reason}, {why.detail.rstrip('.')}. "
            + " ".join([*notes, remedy]),
            slug="baseline-failed",
        )


def _run_twice(trials: Trials, cases: list[Case]) -> dict[Case, tuple[Outcome, Outcome]]:
    """Once as it is, and once with marks that show which branches and exception handlers it enters."""
    watched = Variant(watch_handlers=True, watch_rules=True)
    # A policy that hangs, or is slow to fail, on cases from all over the corpus is given up.
    scouts = cases[:: max(1, len(cases) // _SCOUTS)][:_SCOUTS]
    stuck: dict[Case, Outcome] = {}

    def twice(case: Case) -> tuple[Outcome, Outcome]:
        if len(stuck) == len(scouts):
            return stuck[scouts[0]], stuck[scouts[0]]
        start, plain = time.monotonic(), trials.run(case, Variant())
        if not trials.policy.runs_program:
            return plain, plain
        has_hung, is_slow = answer(plain) == "timeout", time.monotonic() - start > _SLOW_FAILURE_SECONDS
        if case in scouts and (has_hung or (is_slow and isinstance(plain, Unscored))):
            stuck[case] = plain
        return plain, plain if has_hung else trials.run(case, watched)

    order = list(dict.fromkeys([*scouts, *cases]))
    found = dict(zip(order, trials.each("baseline", twice, order), strict=True))
    runs = {case: found[case] for case in cases}
    if len(stuck) == len(scouts):
        return dict.fromkeys(cases, (stuck[scouts[0]], stuck[scouts[0]]))
    for case, (plain, traced) in runs.items():
        if answer(plain) == answer(traced):
            continue
        if unsteadiness(trials, case, plain) or any(
            answer(trials.run(case, watched)) != answer(traced) for _ in range(3)
        ):
            break
        trials.watching = False
        again = trials.each("baseline, untraced", lambda case: trials.run(case, Variant()), cases)
        return {case: (runs[case][0], second) for case, second in zip(cases, again, strict=True)}
    return runs
