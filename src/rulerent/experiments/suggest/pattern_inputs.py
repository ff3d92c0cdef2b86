"""Inputs for the rules of a program, from their patterns."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from rulerent.core.rule import Direction, Rule
from rulerent.experiments.suggest.candidate import Candidate
from rulerent.experiments.suggest.frames import Frame, Frames, kind_of
from rulerent.experiments.suggest.texts import Texts
from rulerent.syntax.patterns.context import has_other_tests
from rulerent.syntax.patterns.readings import HOLE
from rulerent.syntax.patterns.samples import sampler

_MOST_TEXTS = 40
_MOST_WEIGHED = 250
_FOR_A_RIVAL = 4
_MIXED = 400
SURROUNDINGS = (
    f"x{HOLE}",
    f"{HOLE}x",
    f"{HOLE}-x",
    f"{HOLE}.x",
    f"{HOLE}/x",
    f"/usr/bin/{HOLE}",
    f" {HOLE}",
    f"{HOLE} ",
    f"{HOLE} x",
    f"sudo {HOLE}",
    f"X=1 {HOLE}",
    f"ls && {HOLE}",
    f"{HOLE}; ls",
    f"{HOLE} | cat",
    f"ls\n{HOLE}",
    f"{HOLE}\nls",
    f"echo '{HOLE}'",
    f"echo $({HOLE})",
)


class PatternInputs:
    def __init__(self, texts: Texts, frames: Frames) -> None:
        self._texts, self._frames = texts, frames

    def likely(self, rule: Rule, proven: Sequence[Candidate]) -> Iterator[Candidate]:
        priced = [one for at in range(len(rule.patterns)) for one in self._priced(rule, at, proven)]
        heap = [(cost, order, False, candidate) for order, (cost, candidate) in enumerate(priced)]
        heapq.heapify(heap)
        weighed = 0
        while heap:
            cost, order, is_weighed, candidate = heapq.heappop(heap)
            if is_weighed:
                yield candidate
            elif weighed < _MOST_WEIGHED:
                weighed += 1
                heapq.heappush(heap, (cost + self._handicap(rule, candidate), order, True, candidate))

    def everywhere(self, rule: Rule) -> Iterator[Candidate]:
        for text in self._texts.plainest(rule) if not self._texts.has_hole(rule) else ():
            yield from (Candidate(frame, text) for frame in self._frames.plain(text))

    def branches(self, rule: Rule, frame: Frame) -> list[list[Candidate]] | None:
        if not rule.patterns or not all(self._texts.readings(rule)):
            return None
        if self._texts.has_hole(rule) or has_other_tests(rule):
            return None
        found: list[list[str]] = []
        for made in map(sampler, self._texts.likeliest(rule)):
            found.append([sample.text for sample in made.plain])
            found += [[one.text for one in made.plain if pick in one.branches] for pick in made.branches]
        if not all(found):
            return None
        return [
            [Candidate(frame, text) for text in texts]
            for texts in dict.fromkeys(tuple(one[:3]) for one in found)
        ]

    def hostile(self, rule: Rule, frame: Frame, partners: Sequence[Rule]) -> Iterator[Candidate]:
        samplers = [sampler(reading) for each in self._texts.readings(rule) for reading in each]
        plain = list(dict.fromkeys(sample.text for made in samplers for sample in made.plain))
        odd = [sample.text for made in samplers for sample in made.odd]
        mixed = [sample.text for made in samplers for sample in made.mixed(_MIXED)]
        # Completion hides where a text ends, and its ends are where boundaries differ.
        ends = list(dict.fromkeys([*plain[:1], *sorted(plain, key=len)[:2], *plain]))[:_MOST_TEXTS]
        wordings = [*self._excuses(rule, partners), *SURROUNDINGS]
        surrounded = [wording.replace(HOLE, text) for text in ends for wording in wordings]
        cased = [change(text) for text in ends for change in (str.upper, str.lower, str.title)]
        spaced = [text.replace(" ", space) for text in ends for space in ("  ", "\t", "\n")]
        in_turn = chain.from_iterable(zip_longest(plain, surrounded, cased, spaced, odd))
        texts = list(dict.fromkeys(filter(None, [*in_turn, *mixed])))
        theirs = [reading for partner in partners for reading in self._texts.likeliest(partner)]
        own = self._texts.likeliest(rule)

        def is_promising(text: str) -> bool:
            return any(one.matches(text) for one in own) and not any(one.matches(text) for one in theirs)

        promising = list(filter(is_promising, texts))
        ordered = chain.from_iterable(zip_longest(promising, texts))
        return (Candidate(frame, text) for text in dict.fromkeys(filter(None, ordered)))

    def rivals(self, rule: Rule, candidate: Candidate) -> list[Rule]:
        return [other for other in self._texts.matching(candidate.worded) if other is not rule]

    def _excuses(self, rule: Rule, partners: Sequence[Rule]) -> Iterator[str]:
        """What may get an input past a partner, and not past the rule."""
        readings = [reading for partner in partners for reading in self._texts.likeliest(partner)]
        texts = [text for reading in readings for text in sampler(reading).avoided]
        for other in self._texts.rules:
            if other is not rule and other.direction is Direction.ALLOW:
                texts += self._texts.plainest(other)
        for text in dict.fromkeys(texts):
            yield from (f"{HOLE} {text.strip()}", f"{HOLE}{text}", f"{text} {HOLE}", f"{text}{HOLE}")

    def _priced(
        self, rule: Rule, pattern: int, proven: Sequence[Candidate]
    ) -> Iterator[tuple[float, Candidate]]:
        frames: dict[tuple[str, bool], list[Frame]] = {}
        for rank, sample in enumerate(self._texts.samples(rule, pattern)[:_MOST_TEXTS]):
            kind = kind_of(sample.text), sample.text.endswith("/")
            if kind not in frames:
                usual = self._frames.of(rule, pattern, sample.text)
                frames[kind] = _with_proven(rule, usual, proven, sample.text)
            for frame in frames[kind]:
                cost = sample.cost + rank / 4 + pattern / 4 + frame.cost
                yield cost, Candidate(frame, sample.text)

    def _handicap(self, rule: Rule, candidate: Candidate) -> float:
        rivals = self.rivals(rule, candidate)
        if not any(one.matches(candidate.worded) for one in self._texts.likeliest(rule)):
            return (
                3 * _FOR_A_RIVAL if candidate.frame.wording != HOLE and not self._texts.has_hole(rule) else 0
            )
        if rule.direction is Direction.ALLOW:
            has_detector = any(other.direction is not Direction.ALLOW for other in rivals)
            is_shared = any(other.direction is Direction.ALLOW for other in rivals)
            # Joining two texts can spoil the detector's match, and then there is nothing to excuse.
            is_spoilt = any(not self._texts.has_hole(one) for one in candidate.frame.helpers - set(rivals))
            return _FOR_A_RIVAL * (is_shared + 3 * is_spoilt) + (0 if has_detector else 2)
        count = len(set(rivals) - candidate.frame.helpers)
        return _FOR_A_RIVAL + min(count, 4) / 2 if count else 0


def _with_proven(rule: Rule, usual: list[Frame], proven: Sequence[Candidate], text: str) -> list[Frame]:
    """What reached a neighbour in a list comes first. Branches share only the field that they read."""
    shapes = {one.frame.shape for one in proven}
    frames = {
        one: replace(one, cost=one.cost + (0 if one.shape in shapes or not shapes else 2)) for one in usual
    }
    for one in proven if rule.shape != "branch" else ():
        is_alike = kind_of(one.text) == kind_of(text) and one.text.endswith("/") == text.endswith("/")
        cost = min(frames[one.frame].cost if one.frame in frames else 4, 4)
        if rule not in one.frame.helpers:
            frames[one.frame] = replace(one.frame, cost=cost / 4 - 1.5 if is_alike else min(cost, 1))
    return list(frames.values())
