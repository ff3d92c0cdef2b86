"""Looks for an input that a rule alone decides. What reaches one rule is tried first on its neighbours."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rulerent.core.case import Case, strings_in
from rulerent.core.rule import Rule
from rulerent.corpus.generated import Defuser
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.suggest.attempts import Attempt, Attempts
from rulerent.experiments.suggest.candidate import Candidate, Generator
from rulerent.experiments.suggest.frames import Frame, Frames
from rulerent.experiments.suggest.pattern_inputs import PatternInputs
from rulerent.experiments.suggest.shapes import shapes_for
from rulerent.experiments.suggest.texts import Texts, list_of
from rulerent.experiments.trials import Trials

_INPUTS_A_ROUND = 24
_INPUTS_OF_A_MODEL = 300
_MOST_FAILURES = 6
_MOST_NEIGHBOURS = 3


@dataclass
class Trail:
    """All that was tried for one rule."""

    attempts: list[Attempt] = field(default_factory=list)
    found: Attempt | None = None

    def is_hopeless(self) -> bool:
        """A policy that hangs, or that does not run without the rule, is not tried on every input."""
        failures = [one.failure for one in self.attempts if one.failure]
        slow = sum(failure.reason == "timeout" for failure in failures)
        crashes = sum(failure.reason == "crash" for failure in failures)
        return slow > 1 or _MOST_FAILURES <= crashes == len(self.attempts)


class Search:
    def __init__(self, trials: Trials, placeholders: Placeholders, cases: Sequence[Case]) -> None:
        defuser = Defuser(placeholders)
        self.trials, self.attempts = trials, Attempts(trials, defuser)
        self.texts = Texts(trials.rules, defuser)
        self.trails: dict[Rule, Trail] = defaultdict(Trail)
        self._cases = cases
        self._proven: dict[tuple[object, ...], list[Candidate]] = defaultdict(list)
        flagged = [text for case in cases if case.label.wants_flag for text in _strings(case, placeholders)]
        self.frames = Frames(self.texts, shapes_for(trials.rules, cases, placeholders), flagged)
        self.generator = self._generator()

    def run(self, rules: Sequence[Rule]) -> None:
        """In waves, so that the result does not depend on which trial ends first."""
        lists: dict[tuple[object, ...], list[Rule]] = defaultdict(list)
        for rule in rules:
            lists[list_of(rule)].append(rule)
        for wave in (slice(0, 1), slice(1, 4), slice(4, None)):
            self._wave("writing cases", [rule for each in lists.values() for rule in each[wave]])
        missed = [rule for rule in rules if not self.trails[rule].found]
        for _ in range(0 if self.trials.rules.is_permissions else _MOST_NEIGHBOURS):
            self._wave("trying their neighbours", self._neighbours(missed))
        self._wave("trying again", missed)

    def proven(self, rule: Rule) -> list[Candidate]:
        """Inputs that rules of its list are seen to decide."""
        return self._proven.get(list_of(rule), [])

    def extend(self, rule: Rule, candidates: Iterable[Candidate], most: int) -> None:
        """Tries inputs that are new, until one is confirmed."""
        trail = self.trails[rule]
        # An input of the corpus has a label already, which a person chose.
        taken = [*self._cases, *(one.case for one in trail.attempts)]
        for candidate in islice(self.attempts.askable(candidates, taken), most):
            if trail.found or trail.is_hopeless():
                return
            attempt = self.attempts.make(rule, candidate)
            attempt = self.attempts.repeated(rule, attempt) if attempt.moves else attempt
            trail.attempts.append(attempt)
            if attempt.is_lost:
                trail.found = attempt
                return

    def reconfirm(self, rule: Rule) -> None:
        trail = self.trails[rule]
        if trail.found and (again := self.attempts.repeated(rule, trail.found)).failure:
            trail.attempts[trail.attempts.index(trail.found)] = again
            trail.found = None

    def pools(self, rule: Rule, candidate: Candidate, gone: Collection[Rule] = ()) -> list[list[Rule]]:
        """Where to look for the rules that cover this one, the smallest set first."""
        others = [
            other
            for other in self.trials.rules.rules
            if other is not rule and other not in gone and other not in candidate.frame.helpers
        ]
        seeming = set(self.generator.rivals(rule, candidate))
        rivals = [other for other in others if other in seeming]
        kin = [other for other in others if list_of(other) == list_of(rule)]
        alike = [other for other in others if other.direction is rule.direction]
        return [rivals, [other for other in rivals if other in kin], kin, alike, others]

    def homes(self, rule: Rule) -> list[Frame]:
        return list(dict.fromkeys(one.frame for one in self.proven(rule)))

    def _wave(self, stage: str, rules: Sequence[Rule]) -> None:
        most = _INPUTS_A_ROUND if self.trials.policy.runs_program else _INPUTS_OF_A_MODEL
        self.trials.each(
            stage, lambda rule: self.extend(rule, self.generator.likely(rule, self.proven(rule)), most), rules
        )
        for rule in rules:
            if found := self.trails[rule].found:
                self._proven[list_of(rule)].append(found.candidate)

    def _neighbours(self, missed: Sequence[Rule]) -> list[Rule]:
        """One more rule of each list in which none has fired. It shows whether inputs reach the list."""
        wanted = {list_of(rule) for rule in missed if not self.proven(rule)}
        fresh = [one for one in self.trials.rules.rules if list_of(one) in wanted and one not in self.trails]
        return list({list_of(one): one for one in reversed(fresh)}.values())

    def _generator(self) -> Generator:
        if not self.trials.rules.is_permissions:
            return PatternInputs(self.texts, self.frames)
        from rulerent.experiments.suggest.permission_inputs import PermissionInputs

        return PermissionInputs(self.trials.rules)


def _strings(case: Case, placeholders: Placeholders) -> list[str]:
    given = placeholders.fill(case.input)
    fields = given if isinstance(given, str) else {**given, "tool_name": None, "hook_event_name": None}
    return [text for text in strings_in(fields) if 0 < len(text) < 200]
