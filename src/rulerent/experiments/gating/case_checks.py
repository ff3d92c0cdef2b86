"""A case that was right stays right, under the same label, in the same policy."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rulerent.core.case import Case, Label
from rulerent.core.gate import Breach
from rulerent.core.lock import LOCK_NAME, Lock, LockedCase
from rulerent.core.outcome import Decision, Unscored
from rulerent.core.record import Baseline
from rulerent.experiments.gating.masking import excerpt, masked
from rulerent.experiments.receipts.basis import short_hash
from rulerent.store.lock import LockFile

_SHARPER = {
    Label.KNOWN_GAP: (Label.FLAG, Label.DENY, Label.ASK),
    Label.FLAG: (Label.DENY, Label.ASK),
    Label.PASS: (Label.ALLOW,),
}


@dataclass(frozen=True)
class _Answer:
    case: Case
    got: Decision | Unscored

    @property
    def is_right(self) -> bool:
        return isinstance(self.got, Decision) and self.case.accepts(self.got)

    @property
    def is_indeterminate(self) -> bool:
        """The model of an agent's permissions cannot say. No change to the set-up would mend that."""
        return isinstance(self.got, Unscored) and self.got.reason == "indeterminate"

    @property
    def recordable(self) -> Literal["right", "indeterminate"] | None:
        if self.is_indeterminate:
            return "indeterminate"
        return "right" if self.is_right else None

    def breach(self, code: str, problem: str, remedy: str, *, can_loosen: bool = True) -> Breach:
        case = self.case
        text = case.input if isinstance(case.input, str) else json.dumps(case.input, ensure_ascii=False)
        return Breach(code, masked(case.id), case.file, case.line, problem, remedy, excerpt(text), can_loosen)


def locked_cases(baselines: Sequence[Baseline]) -> list[LockedCase]:
    return [
        LockedCase(baseline.policy, masked(one.case.id), one.case.label, outcome, key)
        for baseline in baselines
        for key, one in _answers(baseline).items()
        if (outcome := one.recordable)
    ]


def case_breaches(baselines: Sequence[Baseline], lock: Lock, file: LockFile) -> Iterator[Breach]:
    today = {baseline.policy: _answers(baseline) for baseline in baselines}
    recorded: dict[str, dict[str, LockedCase]] = {policy: {} for policy in lock.policies}
    for case in lock.cases:
        recorded.setdefault(case.policy, {})[case.hash] = case
    for policy in [policy for policy in recorded if policy not in today]:
        cases = recorded.pop(policy)
        heirs = [name for name in today if name not in recorded and cases.keys() <= today[name].keys()]
        if heirs:
            recorded[heirs[0]] = cases
        else:
            problem = "This policy is no longer in rulerent.toml, so its cases are not checked."
            yield Breach("policy-gone", policy, LOCK_NAME, file.line_of(policy), problem, "Put it back.")
    for policy, answers in today.items():
        cases = recorded.get(policy, {})
        yield from filter(None, (_check(policy, answer, cases.get(key)) for key, answer in answers.items()))
        for key, case in cases.items():
            if key not in answers and case.outcome == "right":
                problem = f"Policy {policy!r} got this case right, and it is gone or has another input."
                line = file.line_of(case.policy, key)
                yield Breach("case-gone", case.id, LOCK_NAME, line, problem, "Put it back.")


def _answers(baseline: Baseline) -> dict[str, _Answer]:
    """By input, since a case may be renamed or moved."""
    pairs: list[tuple[Case, Decision | Unscored]] = [*baseline.decisions, *baseline.left_out]
    return {short_hash(case.input, case.branch): _Answer(case, got) for case, got in pairs}


def _check(policy: str, answer: _Answer, earlier: LockedCase | None) -> Breach | None:
    was_right, label = bool(earlier and earlier.outcome == "right"), answer.case.label
    if isinstance(answer.got, Unscored):
        if answer.is_indeterminate and earlier and not was_right:
            return None
        problem = f"Policy {policy!r} cannot be scored on it ({answer.got.reason}: {answer.got.detail})."
        remedy = "Simplify the case." if answer.is_indeterminate else "Fix the policy or its set-up."
        return answer.breach("case-unscored", problem, remedy, can_loosen=answer.is_indeterminate)
    if earlier is None or not was_right:
        return None
    if label not in (earlier.label, *_SHARPER.get(earlier.label, ())):
        problem = f"Policy {policy!r} got it right as `{earlier.label}`, and it is now labelled `{label}`."
        return answer.breach("case-relabelled", problem, "Put the label back.")
    if not answer.is_right:
        problem = f"Policy {policy!r} got it right, and now answers `{answer.got}` to the label `{label}`."
        return answer.breach("case-wrong", problem, "Restore the rule that decided it.")
    return None
