"""Whether a line count measures the volume of the pile, by its volume record."""

from collections.abc import Sequence

from rulerent.core.pile import Loads
from rulerent.core.study_result import HypothesisResult, HypothesisVerdict, Reason
from rulerent.core.weight import USUAL_LINES, FileWeight, Weight
from rulerent.experiments.study.design import Hypothesis

_FACTOR = 2
_DENSE = 0.7
"""Tokens a character. Above this, as in Chinese, characters understate a file's weight."""


def weighed_files(weight: Weight) -> tuple[FileWeight, ...]:
    """A list of skill descriptions is no file, and no limit on lines is meant for it."""
    return tuple(file for file in weight.files if file.loads is Loads.ALWAYS and not file.kind.listed)


def weigh_up(hypothesis: Hypothesis, files: Sequence[FileWeight]) -> HypothesisResult:
    """One file can contradict it. Support needs a file large enough to test it, and none that misleads."""

    def result(
        verdict: HypothesisVerdict, reason: Reason | None, basis: Sequence[FileWeight]
    ) -> HypothesisResult:
        named = hypothesis.name, hypothesis.claim, hypothesis.measure
        return HypothesisResult(*named, verdict, reason, files=tuple(basis))

    if heavy := [f for f in files if f.file_lines < USUAL_LINES and f.size.usual_files > _FACTOR]:
        return result("contradicted", None, heavy)
    large = [file for file in files if max(_by_lines(file), file.size.usual_files) >= 1 / _FACTOR]
    if uneven := [file for file in large if not _is_even(file)]:
        return result("not-resolvable", "uneven-files", uneven)
    if not any(_by_lines(file) >= 1 / _FACTOR for file in large):
        return result("not-resolvable", "small-files", ())
    return result("supported", None, large)


def _by_lines(file: FileWeight) -> float:
    """How many usual files its line count makes it out to be."""
    return file.file_lines / USUAL_LINES


def _is_even(file: FileWeight) -> bool:
    size = file.size
    is_near = _by_lines(file) / _FACTOR <= size.usual_files <= _by_lines(file) * _FACTOR
    return is_near and size.tokens.mid <= _DENSE * size.chars
