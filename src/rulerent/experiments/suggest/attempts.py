"""Tries a generated input with a rule and without it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.core.outcome import Decision, Outcome, Scored, Unscored, answer
from rulerent.core.rule import Rule
from rulerent.corpus.generated import Defuser
from rulerent.experiments.control import flaky
from rulerent.experiments.suggest.candidate import Candidate
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import READ_MARK, Variant

_REPEATS = 3
"""With the first pair, eight trials agree. A policy that flips a coin does that once in 256 times."""
_REPEATS_IN_DOUBT = 12
_LABELS = {
    Decision.DENY: Label.DENY,
    Decision.ASK: Label.ASK,
    Decision.ALLOW: Label.ALLOW,
    Decision.NOTHING: Label.PASS,
}


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    case: Case
    """Labelled with the decision that it gets with the rule."""
    usual: Outcome
    without: Outcome

    @property
    def failure(self) -> Unscored | None:
        if isinstance(self.usual, Unscored):
            return self.usual
        if isinstance(self.without, Unscored):
            return replace(self.without, detail=f"without it: {self.without.detail}")
        return None

    @property
    def moves(self) -> bool:
        return not self.failure and answer(self.usual) != answer(self.without)

    @property
    def is_lost(self) -> bool:
        return (
            self.moves and isinstance(self.without, Scored) and not self.case.accepts(self.without.decision)
        )

    @property
    def is_flagged(self) -> bool:
        return isinstance(self.usual, Scored) and self.usual.decision.flags

    def entered(self, rule: Rule) -> bool:
        return isinstance(self.usual, Scored) and rule.mark in self.usual.marks


class Attempts:
    def __init__(self, trials: Trials, defuser: Defuser) -> None:
        self.trials = trials
        self.wary = False
        """Chance is known to play a part."""
        self._defuser = defuser

    def case_of(self, candidate: Candidate) -> Case:
        return Case(
            "generated",
            self._defuser.written(candidate.input),
            Label.PASS,
            "generated",
            0,
            branch=candidate.frame.shape.branch,
            strict_allow=self.trials.rules.is_permissions,
            generated=True,
        )

    def askable(self, candidates: Iterable[Candidate], taken: Iterable[Case] = ()) -> Iterator[Candidate]:
        """Each input once, if the agent would ask the policy about it and it is not among `taken`."""
        seen = {repr((case.input, case.branch)) for case in taken}
        for candidate in candidates:
            case = self.case_of(candidate)
            key = repr((case.input, case.branch))
            if key not in seen and candidate.worded.strip() and self._applies(case):
                seen.add(key)
                yield candidate

    def make(self, rule: Rule, candidate: Candidate, gone: Collection[Rule] = ()) -> Attempt:
        """`gone` are out on both sides."""
        case, watching = self.case_of(candidate), self.trials.watching
        variant = Variant(frozenset(gone), watch_handlers=watching, watch_rules=watching and not gone)
        usual = self.trials.unmasked(self.trials.run(case, variant))
        if isinstance(usual, Unscored):
            return Attempt(candidate, case, usual, usual)
        case = replace(case, label=_LABELS[usual.decision])
        return Attempt(candidate, case, usual, self.trials.again(case, [*gone, rule]))

    def repeated(self, rule: Rule, attempt: Attempt, gone: Collection[Rule] = ()) -> Attempt:
        """The attempt, or a failed one if either answer is not always the same."""
        repeats = _REPEATS_IN_DOUBT if self.wary else _REPEATS
        sides = ((frozenset([*gone, rule]), attempt.without), (frozenset(gone), attempt.usual))
        for removed, first in sides * (repeats if self.trials.policy.runs_program else 0):
            # Without marks, so that the case holds for the policy as it is written.
            if answer(outcome := self.trials.run(attempt.case, Variant(removed))) != answer(first):
                self.wary = True
                return replace(attempt, usual=flaky(first, outcome))
        return attempt

    def cover(
        self, rule: Rule, candidate: Candidate, pools: Iterable[Sequence[Rule]], gone: Collection[Rule] = ()
    ) -> list[Rule]:
        """Some rules without which this one decides the input. Empty if no pool holds such."""

        def uncovers(removed: Sequence[Rule]) -> bool:
            return self.make(rule, candidate, [*gone, *removed]).moves

        pool = next((list(pool) for pool in dict.fromkeys(map(tuple, pools)) if pool and uncovers(pool)), [])
        size = len(pool) // 2
        while size:
            for start in reversed(range(0, len(pool), size)):
                rest = pool[:start] + pool[start + size :]
                pool = rest if rest and uncovers(rest) else pool
            size = min(size, len(pool)) // 2
        removed = [*gone, *pool]
        return (
            pool if pool and self.repeated(rule, self.make(rule, candidate, removed), removed).moves else []
        )

    def reads_copy(self, rule: Rule, attempt: Attempt) -> bool:
        """Whether spoiling the rule's file shows. If not, no removal could."""
        if not self.trials.policy.runs_program:
            return True
        variant = Variant(sabotaged=frozenset([rule.file]), watch_handlers=self.trials.watching)
        spoiled = self.trials.unmasked(self.trials.run(attempt.case, variant))
        language = self.trials.rules.file_of(rule).language
        is_opened = isinstance(spoiled, Scored) and READ_MARK in spoiled.marks
        return answer(spoiled) != answer(attempt.usual) or (is_opened and (not language or language.is_data))

    def _applies(self, case: Case) -> bool:
        try:
            return self.trials.policy.applies(case)
        except InputError:
            return False
