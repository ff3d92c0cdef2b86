"""Fills the matrix. Only the dialect's own engine says that a pattern matches."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

from rulerent.core.outcome import Unscored
from rulerent.core.rule import Rule
from rulerent.policies.patterns.doubts import doubt
from rulerent.policies.patterns.matcher import Answer, Job, Matcher
from rulerent.policies.patterns.matrix import Matrix
from rulerent.policies.patterns.needles import Needles, folded, meeting, needs_of
from rulerent.policies.patterns.outline import outline
from rulerent.project.pattern_lists.entry import Regex

Regexes = Mapping[Rule, Sequence[Regex]]

BLOCK = 2_000_000
"""About so many characters are held in the prefilter and the worker at a time."""
_NOT_TEXT = Unscored("indeterminate", "it holds a NUL, and POSIX defines matching for text only")
_SILENT = Answer()


@dataclass
class _Batch:
    start: int
    texts: Sequence[str]
    jobs: list[Job]
    answers: list[Answer]

    @cached_property
    def folded(self) -> list[str]:
        return list(map(folded, self.texts))


class Filler:
    def __init__(self, dialect: str, matcher: Matcher) -> None:
        self._dialect, self._matcher = dialect, matcher
        self._doubt = cache(lambda regex: doubt(regex, dialect))
        self._needs: Callable[[Regex], list[Needles]] = cache(lambda regex: needs_of(outline(regex, dialect)))

    def matrix(self, rules: Regexes, texts: Sequence[str], *, prefiltered: bool = False) -> Matrix:
        doubts = {one: self._doubt(one) for each in rules.values() for one in each}
        regexes = [one for one, why in doubts.items() if not why]
        doubted = {one: Answer(doubted=why) for one, why in doubts.items() if why}
        matrix = Matrix()
        for batch in (self._sifted if prefiltered else self._plain)(regexes, texts):
            pairs = list(zip(batch.jobs, batch.answers, strict=True))
            matrix.evaluated += sum(_evaluated(*pair, len(batch.texts)) for pair in pairs)
            # A doubt holds for later blocks too, on which the pattern may not be asked.
            doubted |= {job.regex: answer for job, answer in pairs if answer.doubted}
            answers = {job.regex: answer for job, answer in pairs if not answer.is_silent} | doubted
            for rule, own in rules.items():
                if not answers.keys().isdisjoint(own):
                    self._enter(matrix, rule, {one: answers.get(one, _SILENT) for one in own}, batch)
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
                    jobs = [job for job in map(Job, regexes, prefilter.candidates(block)) if job.places]
                    done, pending = pending.result(), asker.submit(batch, start, block, jobs)
                    yield done
                yield pending.result()
            except BaseException:
                # Else Ctrl-C would wait for a slow pattern.
                self._matcher.abandon()
                raise

    def _enter(self, matrix: Matrix, rule: Rule, answers: Mapping[Regex, Answer], batch: _Batch) -> None:
        hits, unknown = set[int](), set[int]()
        for regex, answer in answers.items():
            hits.update(answer.hits)
            why, unanswered = answer.why, answer.unknown
            if answer.refused:
                matrix.refused.setdefault(rule, answer.refused)
            if answer.doubted:
                why, unanswered = Unscored("no-parse", answer.doubted), range(len(batch.texts))
            if why:
                matrix.failures.setdefault(rule, why)
                # Whatever it would do, it cannot match a text that lacks the words in it.
                unknown.update(meeting(self._needs(regex), batch.folded, unanswered))
        if all(answer.refused for answer in answers.values()):
            matrix.dead.add(rule)
        for at in hits:
            matrix.matching[batch.start + at].append(rule)
        for at in unknown - hits:
            matrix.unknown[batch.start + at].append(rule)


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
