"""The texts that each rule of a policy is seen to match."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from rulerent.core.case import strings_in
from rulerent.core.rule import Direction, Rule
from rulerent.corpus.generated import Defuser
from rulerent.corpus.load import load_corpus
from rulerent.corpus.placeholders import Placeholders
from rulerent.project.rules import PolicyRules
from rulerent.syntax.patterns.context import Context
from rulerent.syntax.patterns.readings import HOLE, Reading, readings
from rulerent.syntax.patterns.samples import Sample, sampler

_VARIABLE = re.compile(r"\$\{(\w+)\}|(?<!\\)\$([A-Za-z_]\w*)|(?<!\\[pPNux])\{([A-Za-z_]\w*)\}")
_STARTERS = ("builtin:destructive-commands", "builtin:secrets#commands", "builtin:injection")
_LONGEST_STARTER = 80
_FOR_ANOTHER_READING = 4


class Texts:
    def __init__(self, rules: PolicyRules, defuser: Defuser) -> None:
        self.rules = rules.rules
        self._contexts = {file.path: Context(file) for file in rules.files}
        self._secrets = list(defuser.tokens)
        self._readings = {
            rule: [readings(self._resolved(rule, pattern)) for pattern in rule.patterns]
            for rule in self.rules
        }

    def context(self, rule: Rule) -> Context:
        return self._contexts[rule.file]

    def readings(self, rule: Rule) -> list[tuple[Reading, ...]]:
        """For each of its patterns, what that may mean."""
        return self._readings[rule]

    def likeliest(self, rule: Rule) -> list[Reading]:
        return [each[0] for each in self._readings[rule] if each]

    def has_hole(self, rule: Rule) -> bool:
        return any(reading.has_hole for reading in self.likeliest(rule))

    def plainest(self, rule: Rule, count: int = 1) -> list[str]:
        return [sample.text for one in self.likeliest(rule) for sample in sampler(one).plain[:count]][:count]

    def matching(self, text: str) -> list[Rule]:
        """A guess, which only chooses what to try first."""
        return [rule for rule in self.rules if any(one.matches(text) for one in self.likeliest(rule))]

    def samples(self, rule: Rule, pattern: int) -> list[Sample]:
        """The plainest first."""
        found: dict[str, Sample] = {}
        for at, reading in enumerate(self._readings[rule][pattern]):
            made = sampler(reading).plain
            ready = [] if at or rule.direction is Direction.ALLOW else self._ready_made(reading, made)
            for sample in [*ready, *made]:
                cost = sample.cost + (_FOR_ANOTHER_READING + at if at else 0)
                for text, extra in self._filled(rule, sample.text):
                    found.setdefault(text, Sample(text, cost + extra))
        return sorted(found.values(), key=lambda sample: sample.cost)

    def _ready_made(self, reading: Reading, made: Sequence[Sample]) -> list[Sample]:
        """A placeholder or a starter case reads better than anything that is put together."""
        if not made:
            return []
        texts = [value for value in self._secrets if _is_mostly(reading, value)][:1]
        if " " in made[0].text.strip() and len(made) > 1:
            texts += sorted(filter(reading.matches, _starters()), key=len)[:1]
        return [Sample(text, -1) for text in texts]

    def _filled(self, rule: Rule, text: str) -> Iterator[tuple[str, int]]:
        """With the hole, if it has one, filled from each of the policy's other lists."""
        if HOLE not in text:
            yield text, 0
            return
        words: dict[tuple[object, ...], list[str]] = {}
        for other in self.rules:
            if not self.has_hole(other):
                plain = [word for word in self.plainest(other) if " " not in word and word in other.patterns]
                words.setdefault(list_of(other), []).extend(plain)
        for word in [*(found[len(found) // 2] for found in words.values() if found), "example"]:
            yield text.replace(HOLE, word), 0

    def _resolved(self, rule: Rule, pattern: str) -> str:
        def value(found: re.Match[str]) -> str:
            return self.context(rule).value_of(found[found.lastindex or 0]) or found[0]

        for _ in range(3):
            pattern = _VARIABLE.sub(value, pattern)
        return pattern


def list_of(rule: Rule) -> tuple[object, ...]:
    """Shared by the rules of one list, and by the branches of one function."""
    return rule.file, rule.scopes, rule.shape


def plain_texts(pattern: str) -> list[str]:
    """One text for the pattern, to be joined with others. Empty if none is found."""
    return [stem for reading in readings(pattern)[:1] if (stem := sampler(reading).stem)]


def _is_mostly(reading: Reading, value: str) -> bool:
    found = reading.compiled.search(value) if reading.matches(value) else None
    return bool(found and (len(found[0]) * 2 > len(value) or (found.start() == 0 and len(found[0]) > 3)))


@cache
def _starters() -> list[str]:
    cases = load_corpus(Path(), _STARTERS, Placeholders()).cases
    texts = (text for case in cases if case.label.wants_flag for text in strings_in(case.input))
    return [
        text for text in texts if len(text) <= _LONGEST_STARTER and text.isprintable() and "@" not in text
    ]
