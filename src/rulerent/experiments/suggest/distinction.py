"""Whether any generated input tells a redundant rule from its partners.

Overlap on a corpus is not equivalence. Nor is this a proof: it is a search that tries hard, and that says
so where it could not.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from rulerent.core.case import Case
from rulerent.core.outcome import answer
from rulerent.core.rule import Rule
from rulerent.core.suggestion import Distinction
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.suggest.attempts import Attempt
from rulerent.experiments.suggest.candidate import Candidate
from rulerent.experiments.suggest.frames import Frame
from rulerent.experiments.suggest.search import Search
from rulerent.experiments.suggest.texts import list_of
from rulerent.experiments.trials import Trials
from rulerent.project.pattern_lists.file import has_conditions
from rulerent.syntax.patterns.context import has_other_tests
from rulerent.syntax.patterns.readings import HOLE

T = TypeVar("T")
R = TypeVar("R")

_LIKELY = 24
_HOSTILE = 120
_HOSTILE_FOR_A_MODEL = 600
_MOST_BRANCHES = 200
_MOST_FRAMES = 3
_AT_ONCE = 24
_LEVEL = re.compile(r"""(?i)\b(?:level|severity|tier|priority)["']? *[:=] *["']?(\w+)""")


class Distinguisher:
    def __init__(self, trials: Trials, placeholders: Placeholders, cases: Sequence[Case]) -> None:
        self._search = Search(trials, placeholders, cases)

    def compare(self, rule: Rule, partners: Sequence[Rule], gone: Collection[Rule] = ()) -> Distinction:
        """`partners` stay. `gone` are cut already, so they are out on both sides of each comparison."""
        return _Comparison(self._search, rule, partners, [one for one in gone if one is not rule]).result()


class _Comparison:
    def __init__(self, search: Search, rule: Rule, partners: Sequence[Rule], gone: Sequence[Rule]) -> None:
        self._search, self._rule, self._gone = search, rule, gone
        self._partners = [one for one in partners if one is not rule and one not in gone]
        self._made: list[Attempt] = []
        self._telling: Attempt | None = None

    def result(self) -> Distinction:
        doubt = self._doubt()
        tried = len(self._made)
        if found := self._telling:
            why = f"a generated input gets {answer(found.usual)} with it and {answer(found.without)} without"
            return Distinction("told-apart", why, tried, found.case)
        failure = next((one.failure for one in self._made if self._counts_as_failed(one)), None)
        if failure:
            return Distinction("untested", f"a trial failed: {failure.reason}, {failure.detail}", tried)
        if doubt:
            return Distinction("untested", doubt, tried)
        why = f"each branch of its pattern fires, and {tried} generated inputs are decided alike without it"
        return Distinction("not-told-apart", why, tried)

    def _doubt(self) -> str | None:
        """Makes the trials. Returns why their agreement would not be enough."""
        rule, generator, trials = self._rule, self._search.generator, self._search.trials
        self._try(generator.likely(rule, []), _LIKELY)
        self._try(generator.everywhere(rule), _LIKELY)
        if self._telling or not self._made:
            return "no input could be generated from it"
        first = [one.candidate for one in self._made]
        fired = self._each("looking for where it fires", self._fires, first)
        firing = [one.frame for one, fires in zip(first, fired, strict=True) if fires]
        if not firing:
            return "no generated input made it fire, even without its partners"
        # Partners may read other fields than the rule does, so each field that it fires in is tried.
        frames = list({frame.shape: frame for frame in reversed(firing)}.values())[::-1][:_MOST_FRAMES]
        branches = generator.branches(rule, frames[0])
        self._try((one for branch in branches or () for one in branch), 3 * _MOST_BRANCHES)
        most = _HOSTILE if trials.policy.runs_program else _HOSTILE_FOR_A_MODEL
        for at, frame in enumerate(
            [*frames, *([Frame(frames[0].shape)] if frames[0].wording != HOLE else [])]
        ):
            self._try(generator.hostile(rule, frame, self._partners), most // 3 if at else most)
        if self._telling or branches is None or len(branches) > _MOST_BRANCHES:
            return "inputs could not be generated for all that it tests"
        reached = self._each("trying each branch", lambda branch: any(map(self._fires, branch)), branches)
        if not all(reached):
            return f"it did not fire on {branches[reached.index(False)][0].worded!r}, which it seems to match"
        if bound := next(filter(self._is_conditional, self._partners), None):
            return f"{bound.id} may apply under other conditions, which no input controls"
        return None

    def _is_conditional(self, partner: Rule) -> bool:
        """A setting, a mode or a file may switch a partner off, and leave the rule to act alone."""
        policy = self._search.trials.rules
        if policy.config.kind == "patterns":
            return has_conditions(policy.file_of(partner), partner)
        if policy.is_permissions:
            return False
        rule, context = self._rule, self._search.texts.context(partner)
        if list_of(partner) != list_of(rule) or _LEVEL.findall(partner.text) != _LEVEL.findall(rule.text):
            return True
        if partner.shape in ("entry", "line"):
            return False
        return context.reads_state or context.is_nested(partner) or has_other_tests(partner)

    def _try(self, candidates: Iterable[Candidate], most: int) -> None:
        attempts = self._search.attempts
        fresh = islice(attempts.askable(candidates, [one.case for one in self._made]), most)
        while not self._telling and (batch := list(islice(fresh, _AT_ONCE))):
            if any(one.failure and one.failure.reason == "timeout" for one in self._made):
                return
            for attempt in self._each("telling rules apart", self._attempt, batch):
                if attempt.moves and not self._telling:
                    attempt = attempts.repeated(self._rule, attempt, self._gone)
                    self._telling = attempt if attempt.moves else None
                self._made.append(attempt)

    def _each(self, stage: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """A policy that runs no program answers at once, so it needs no threads and no word of progress."""
        trials = self._search.trials
        return trials.each(stage, work, items) if trials.policy.runs_program else list(map(work, items))

    def _attempt(self, candidate: Candidate) -> Attempt:
        return self._search.attempts.make(self._rule, candidate, self._gone)

    def _fires(self, candidate: Candidate) -> bool:
        """Whether it decides the input once its partners, and any other rule that matches, are out."""
        search = self._search
        rivals = search.pools(self._rule, candidate, self._gone)[0]
        pools = dict.fromkeys([frozenset(self._partners), frozenset([*self._partners, *rivals])])
        return any(search.attempts.make(self._rule, candidate, [*self._gone, *pool]).moves for pool in pools)

    def _counts_as_failed(self, attempt: Attempt) -> bool:
        """An input that fails alike with the rule and without it says nothing about the rule."""
        if not attempt.failure or attempt.usual is not attempt.without:
            return bool(attempt.failure)
        if attempt.failure.reason in ("timeout", "flaky"):
            return True
        without = self._search.trials.again(attempt.case, [*self._gone, self._rule])
        return answer(without) != answer(attempt.usual)
