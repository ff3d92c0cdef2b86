"""Fills the matrix. Only the dialect's own engine says that a pattern matches."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import accumulate
from typing import NamedTuple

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


class _Batch(NamedTuple):
    start: int
    texts: Sequence[str]
    jobs: list[Job]
    answers: list[Answer]


class Filler:
    def __init__(self, dialect: str, matcher: Matcher) -> None:
        self._dialect, self._matcher = dialect, matcher
        self._doubt = cache(lambda regex: doubt(regex, dialect))
        self._needs: Callable[[Regex], list[Needles]] = cache(lambda regex: needs_of(outline(regex, dialect)))

    def matrix(self, rules: Regexes, texts: Sequence[str], *, prefiltered: bool = False) -> Matrix:
        regexes = list(dict.fromkeys(one for each in rules.values() for one in each if not self._doubt(one)))
        matrix = Matrix()
        for start, block, jobs, found in (self._sifted if prefiltered else self._plain)(regexes, texts):
            answers = dict(zip(regexes, found, strict=True))
            matrix.evaluated += sum(_evaluated(job, answers[job.regex], len(block)) for job in jobs)
            for rule, own in rules.items():
                given = {one: answers.get(one) or Answer(doubted=self._doubt(one)) for one in own}
                self._enter(matrix, rule, given, start, block)
        if self._dialect == "posix":
            matrix.unreadable = {at: _NOT_TEXT for at, text in enumerate(texts) if "\0" in text}
        return matrix

    def _plain(self, regexes: Sequence[Regex], texts: Sequence[str]) -> Iterator[_Batch]:
        jobs = [Job(regex) for regex in regexes]
        for start, block in _blocks(texts):
            yield _Batch(start, block, jobs, self._matcher.answers(block, jobs))

    def _sifted(self, regexes: Sequence[Regex], texts: Sequence[str]) -> Iterator[_Batch]:
        """The worker compiles, and then tries each block, while the prefilter is at the next."""

        def batch(start: int, block: Sequence[str], jobs: list[Job]) -> _Batch:
            return _Batch(start, block, jobs, self._matcher.answers(block, jobs))

        with ThreadPoolExecutor(1) as asker:
            pending = asker.submit(batch, 0, [], [Job(regex) for regex in regexes])
            try:
                from rulerent.policies.patterns.prefilter import Prefilter

                prefilter = Prefilter(regexes, self._dialect, len(texts))
                for start, block in _blocks(texts):
                    jobs = list(map(Job, regexes, prefilter.candidates(block)))
                    done, pending = pending.result(), asker.submit(batch, start, block, jobs)
                    yield done
                yield pending.result()
            except BaseException:
                # Else Ctrl-C would wait for a slow pattern.
                self._matcher.abandon()
                raise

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
        if all(answer.refused for answer in answers.values()):
            matrix.dead.add(rule)
        for at in hits:
            matrix.matching[start + at].append(rule)
        for at in unknown - hits:
            matrix.unknown[start + at].append(rule)


def _blocks(texts: Sequence[str]) -> Iterator[tuple[int, Sequence[str]]]:
    start, before = 0, array("Q", accumulate(map(len, texts), initial=0))
    while start < len(texts):
        end = bisect_left(before, before[start] + BLOCK, start + 1)
        yield start, texts[start:end]
        start = end


def _evaluated(job: Job, answer: Answer, texts: int) -> int:
    if answer.refused or answer.doubted:
        return 0
    return (texts if job.places is None else len(job.places) // 4) - len(answer.unknown)
