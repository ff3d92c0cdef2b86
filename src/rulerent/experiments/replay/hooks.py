"""Runs calls through one hook, and finds the rules that decide them by taking those rules out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from rulerent.core.case import Case, Label
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Decision, Scored, Unscored
from rulerent.core.traffic import DistinctCall, PolicyUse, RuleUse
from rulerent.corpus.placeholders import Verbatim
from rulerent.corpus.redaction import holds_secret, redact
from rulerent.experiments.confirmation import confirm
from rulerent.experiments.control import Control, measure_control
from rulerent.experiments.instrument import check_reads_copy
from rulerent.experiments.observations import Overlap
from rulerent.experiments.redundancy import Redundancy
from rulerent.experiments.replay.policy import seen_by_hooks
from rulerent.experiments.screening import Screening
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials

_CASES_TO_SHOW_READING = 10


class HookReplay:
    def __init__(self, opened: Trials) -> None:
        rules = opened.rules
        self._opened, self._rules, self._policy = opened, rules, opened.policy
        self._uses = {rule: RuleUse(rule.id, rule.text, rule.file, rule.line) for rule in rules.rules}
        self.use = PolicyUse(rules.config.name, "hook", rules.config.agent, list(self._uses.values()))
        self.trials = 0
        self._is_traced = True
        self._verbatim = Verbatim()
        self._reads_copy = False
        self._example: str | None = None
        for rule, use in self._uses.items():
            if error := rules.file_of(rule).syntax_error(rule):
                use.doubt = f"its file does not parse without it: {error}"
        self._removable = [rule for rule, use in self._uses.items() if use.doubt is None]

    def run(self, batch: Sequence[DistinctCall]) -> list[Decision | None]:
        """The hook's decision on each call. None where its trial failed."""
        cases = [_case(number, call) for number, call in enumerate(batch)]
        calls = {case: call for case, call in zip(cases, batch, strict=True) if self._applies(case, call)}
        if not calls:
            return [Decision.NOTHING] * len(batch)
        # Trials remember every outcome, so each batch has its own.
        trials = self._opened.afresh()
        control = _control(trials, list(calls))
        suspects = Suspects(self._rules.rules, control, self._verbatim, trials.watching)
        self._check_reading(trials, control, suspects)
        telling = _narrowed(
            control,
            [
                case
                for case, usual in control.outcomes.items()
                if usual.decision is not Decision.NOTHING or suspects.of(case)
            ],
        )
        if telling.outcomes and self._removable:
            self._credit(trials, telling, calls, self._remove_rules(trials, telling, suspects))
        self.trials += trials.count
        self._is_traced &= trials.watching
        decisions = {case: self._count(case, call, control, suspects) for case, call in calls.items()}
        return [decisions.get(case, Decision.NOTHING) for case in cases]

    def finish(self) -> list[str]:
        """Notes on each rule why it may have acted unseen, and returns warnings."""
        name, failed = self.use.name, self.use.undecided.total()
        warnings = [warning for file in self._rules.files for warning in file.warnings]
        if not self._is_traced:
            warnings.append(
                f"Policy {name!r} answers differently when it is traced, so a crash that it catches itself, "
                "and a branch that lets a call pass, may go unseen."
            )
        doubt = None
        if failed:
            warnings.append(
                f"Policy {name!r} gave no answer to {failed:,} of its calls. One: {self._example}"
            )
        if not self.use.decisions:
            doubt = "its hook answered no call" if failed else "no call reached its hook"
        elif not self._reads_copy:
            doubt = "no call shows that the hook reads the copy of its files"
            warnings.append(
                f"Policy {name!r} answers these calls the same when one of its files is spoiled in the copy. "
                "No call needs that file, or the hook reads the original. `rulerent ablate` tells which file."
            )
        for use in self._uses.values():
            use.doubt = use.doubt or doubt or ("a trial that it bears on failed" if use.failed else None)
        return warnings

    def _applies(self, case: Case, call: DistinctCall) -> bool:
        return call.agent == self.use.agent and self._policy.applies(case)

    def _check_reading(self, trials: Trials, control: Control, suspects: Suspects) -> None:
        if self._reads_copy or not control.outcomes:
            return
        cases = sorted(control.outcomes, key=lambda case: control.outcomes[case].decision.flags)
        of_both_kinds = cases[:_CASES_TO_SHOW_READING] + cases[-_CASES_TO_SHOW_READING:]
        # A later batch may hold a call that needs the file.
        with suppress(MeasurementError):
            check_reads_copy(trials, _narrowed(control, of_both_kinds), suspects)
            self._reads_copy = True

    def _remove_rules(self, trials: Trials, control: Control, suspects: Suspects) -> list[Overlap]:
        screening = Screening(trials, control, suspects, self._removable)
        grouping = screening.try_suspects()
        if screening.try_the_rest(grouping):
            screening.try_all(screening.working())
        overlaps = Redundancy(trials, control, suspects, grouping, screening.working()).overlaps()
        confirm(trials, control, suspects, self._removable, overlaps)
        return overlaps

    def _credit(
        self, trials: Trials, control: Control, calls: Mapping[Case, DistinctCall], overlaps: list[Overlap]
    ) -> None:
        def stands(overlap: Overlap) -> bool:
            # With no cut, no removal changed the answer. A hook that reads the original looks the same.
            if not overlap.cut:
                return self._reads_copy
            return isinstance(trials.without(overlap.case, overlap.cut), Scored)

        sharing = {(overlap.case, rule) for overlap in filter(stands, overlaps) for rule in overlap.rules}
        for case in control.outcomes:
            for rule, use in self._uses.items():
                without = trials.known(case, rule)
                if isinstance(without, Unscored):
                    use.failed += calls[case].count
                elif without and control.moved(case, without):
                    use.credit(calls[case])
                elif (case, rule) in sharing:
                    use.credit(calls[case], shared=True)

    def _count(self, case: Case, call: DistinctCall, control: Control, suspects: Suspects) -> Decision | None:
        why = control.left_out.get(case)
        if why is None:
            self.use.decisions[control.outcomes[case].decision] += call.count
            return control.outcomes[case].decision
        self.use.undecided[why.reason] += call.count
        for rule, use in self._uses.items():
            if not rule.patterns or rule in suspects.matching(case):
                use.failed += call.count
        self._example = self._example or _described(call, why)
        return None


def _case(number: int, call: DistinctCall) -> Case:
    """Nothing is scored. The label only makes the search for overlaps tell a deny from an ask."""
    fields = {
        "hook_event_name": "PreToolUse",
        "tool_name": call.tool,
        "tool_input": seen_by_hooks(call),
        "cwd": call.folder,
    }
    return Case(str(number), fields, Label.DENY, "logs", number, branch=call.branch)


def _control(trials: Trials, cases: list[Case]) -> Control:
    """Unlike a corpus, a batch may consist of calls that all fail."""
    try:
        return measure_control(trials, cases)
    except MeasurementError:
        first = trials.again(cases[0])
    hangs = isinstance(first, Unscored) and first.reason == "timeout"
    outcomes = [first] * len(cases) if hangs else trials.each("failures", trials.again, cases)
    unsteady = Unscored("flaky", "the same input gave different answers")
    reasons = [outcome if isinstance(outcome, Unscored) else unsteady for outcome in outcomes]
    return Control(cases, left_out=dict(zip(cases, reasons, strict=True)))


def _narrowed(control: Control, cases: list[Case]) -> Control:
    """It shares `left_out` with the whole, which so learns of a case that turns out to be flaky."""
    return replace(control, cases=cases, outcomes={case: control.outcomes[case] for case in cases})


def _described(call: DistinctCall, why: Unscored) -> str:
    # A hook may print a secret cut short or re-encoded, where no search would find it.
    detail = "not shown, as the call holds a secret" if holds_secret(call.input) else why.detail
    return redact(f"{why.reason} on a {call.tool} call ({detail}).")
