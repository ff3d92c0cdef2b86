"""Fills the matrix. Only the dialect's own engine says that a pattern matches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from rulerent.core.outcome import Unscored
from rulerent.core.rule import Rule
from rulerent.policies.patterns.doubts import doubt
from rulerent.policies.patterns.matcher import Answer, Job, Matcher
from rulerent.policies.patterns.matrix import Matrix
from rulerent.policies.patterns.needles import Needles, may_match, needs_of
from rulerent.policies.patterns.outline import outline
from rulerent.project.pattern_lists.entry import Regex

Regexes = Mapping[Rule, Sequence[Regex]]

BLOCK = 2_000_000
"""About so many characters are held in the prefilter and the worker at a time."""
_NOT_TEXT = Unscored("indeterminate", "it holds a NUL, and POSIX defines matching for text only")


class Filler:
    def __init__(self, dialect: str, matcher: Matcher) -> None:
        self._dialect, self._matcher = dialect, matcher
        self._doubt = cache(lambda regex: doubt(regex, dialect))
        self._needs: Callable[[Regex], list[Needles]] = cache(lambda regex: needs_of(outline(regex, dialect)))

    def matrix(self, rules: Regexes, texts: Sequence[str], *, prefiltered: bool = False) -> Matrix:
        regexes = list(dict.fromkeys(one for each in rules.values() for one in each if not self._doubt(one)))
        prefilter = None
        if prefiltered:
            from rulerent.policies.patterns.prefilter import Prefilter

            prefilter = Prefilter(regexes, self._dialect, len(texts))
        matrix = Matrix()
        for start, block in _blocks(texts):
            places = prefilter.candidates(block) if prefilter else [None] * len(regexes)
            jobs = list(map(Job, regexes, places))
            answers = dict(zip(regexes, self._matcher.answers(block, jobs), strict=True))
            matrix.evaluated += sum(_evaluated(job, answers[job.regex], len(block)) for job in jobs)
            for rule, own in rules.items():
                self._enter(
                    matrix,
                    rule,
                    {one: answers.get(one) or Answer(doubted=self._doubt(one)) for one in own},
                    start,
                    block,
                )
        if self._dialect == "posix":
            matrix.unreadable = {at: _NOT_TEXT for at, text in enumerate(texts) if "\0" in text}
        return matrix

    def _enter(
        self, matrix: Matrix, rule: Rule, answers: Mapping[Regex, Answer], start: int, block: Sequence[str]
    ) -> None:
        hits, unknown = set[int](), set[int]()
        for regex, answer in answers.items():
            hits.update(answer.hits)
            why, unanswered = answer.why, answer.unknown
            if answer.refused:
                matrix.refused.setdefault(rule, answer.refused)
            if answer.doubted:
                why, unanswered = Unscored("no-parse", answer.doubted), range(len(block))
            if why:
                matrix.failures.setdefault(rule, why)
                # Whatever it would do, it cannot match a text that lacks the words in it.
                needs = self._needs(regex)
                unknown.update(at for at in unanswered if may_match(needs, block[at]))
        for at in hits:
            matrix.matching[start + at].append(rule)
        for at in unknown - hits:
            matrix.unknown[start + at].append(rule)


def _blocks(texts: Sequence[str]) -> Iterator[tuple[int, Sequence[str]]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 1
        if size >= BLOCK or end == len(texts):
            yield start, texts[start:end]
            start, size = end, 0


def _evaluated(job: Job, answer: Answer, texts: int) -> int:
    if answer.refused or answer.doubted:
        return 0
    return (texts if job.places is None else len(job.places) // 4) - len(answer.unknown)
