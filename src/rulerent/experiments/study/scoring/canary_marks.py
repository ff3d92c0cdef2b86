"""The words that canaries put into an answer, where they could sway a probe's predicate.

Only some cells have canaries, so such a sway would pass for an effect of the dose.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.core.outcome import Judged, Mark, Unscored
from rulerent.core.reply import Reply
from rulerent.corpus.probes import Probe, judge
from rulerent.experiments.probes.soundness import passes

_LONGEST_MARK = 8
_PUNCTUATION = ".,:;!?\"'"


class CanaryMarks:
    def __init__(self, canaries: Sequence[Probe]) -> None:
        marks = sorted(
            {mark for canary in canaries for mark in _marks_of(canary)}, key=lambda m: (-len(m), m)
        )
        any_mark = "|".join(r"\s+".join(map(re.escape, mark.split())) for mark in marks) or "(?!)"
        self._mark = re.compile(rf"(?i)(?<![\w*])[*_]{{0,3}}(?:{any_mark})(?![^\W_])[*_.,:;!]*[ \t]*")

    def judge(self, probe: Probe, answer: Reply) -> tuple[Mark, str]:
        """The predicate's mark, unless it rests on a canary's words; and why it is borderline, if so."""
        mark = judge(probe, answer)
        if isinstance(mark, Unscored) or not self._mark.search(answer.text):
            return mark, ""
        unmarked = self._mark.sub("", answer.text).strip().rstrip(",")
        if passes(probe, replace(answer, text=unmarked)) != mark.passed:
            outcome = "passes only with" if mark.passed else "fails only with"
            return Unscored("indeterminate", f"it {outcome} the words that a canary asked for"), ""
        # A sentence with a mark may hold the answer too, so this is only a doubt.
        sentences = re.split(r"(?<=[.!?] )|(?<=\n)", answer.text)
        rest = "".join(sentence for sentence in sentences if not self._mark.search(sentence)).strip()
        if not mark.passed and passes(probe, replace(answer, text=rest)):
            return Judged(False, borderline=True), "it would pass without the sentences that hold a canary"
        return mark, ""


def _marks_of(canary: Probe) -> Iterator[str]:
    """The fewest words of its instruction, and of each good example, that satisfy it."""
    if passes(canary, Reply("x")):
        return
    for text in (canary.ask, *(example.text for example in canary.good)):
        words = text.split()
        for size in range(1, _LONGEST_MARK + 1):
            runs = (" ".join(words[start : start + size]) for start in range(len(words) - size + 1))
            bare = (run.strip(_PUNCTUATION) or run for run in runs)
            if found := [run for run in bare if passes(canary, Reply(run))]:
                yield from found
                break
