"""Tells the labels of the answers from the numbered lists inside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.corpus.probes.labels import ANSWER_WORDS, QUESTION_WORDS, AnswerLabel, Style

Outline = tuple[AnswerLabel, ...]
"""One reading of a reply: the labels at which an answer starts."""
_MOST_READINGS = 200


@dataclass(frozen=True)
class _Reading:
    outer: Outline
    inner: tuple[AnswerLabel, ...] = ()
    """The last two items of the list that is open inside the last answer."""
    oddities: int = 0


def outlines(labels: Sequence[AnswerLabel], count: int) -> list[Outline]:
    """Every likely reading. An answer is known only where they all agree."""
    style = _lead(labels).style
    own = [label for label in labels if label.style == style]
    readings = [tuple(own)] if style.word else _readings(own, count)
    return [_with_strays(outline, labels, count) for outline in readings]


def _lead(labels: Sequence[AnswerLabel]) -> AnswerLabel:
    """A list inside an answer comes after that answer's label, so the first label sets the style."""
    words = (*ANSWER_WORDS, "a") if labels[0].style.word in QUESTION_WORDS else ANSWER_WORDS
    return next((label for label in labels if label.style.word in words), labels[0])


def _readings(own: list[AnswerLabel], count: int) -> list[Outline]:
    readings = [_Reading((own[0],))]
    for label in own[1:]:
        readings = [after for reading in readings for after in _continued(reading, label)]
        if len(readings) > _MOST_READINGS:
            return []
    readings = [reading for reading in readings if len(reading.inner) != 1]
    if not readings:
        return [tuple(own)]
    doubts = [_doubt(reading, count) for reading in readings]
    # One missing answer is too common to rule a reading out.
    return [
        reading.outer for reading, doubt in zip(readings, doubts, strict=True) if doubt <= min(doubts) + 1
    ]


def _continued(reading: _Reading, label: AnswerLabel) -> list[_Reading]:
    outer, inner = reading.outer, reading.inner
    found = []
    if label.number > outer[-1].number and len(inner) != 1:
        is_odd = bool(inner and outer[1:]) and outer[-1].is_spaced and not label.is_spaced
        found.append(_Reading((*outer, label), (), reading.oddities + is_odd))
    if inner and label.number == inner[-1].number + 1:
        is_odd = len(inner) > 1 and label.is_spaced and not inner[-1].is_spaced
        found.append(_Reading(outer, (inner[-1], label), reading.oddities + is_odd))
    if label.number == 1 and len(inner) != 1:
        found.append(_Reading(outer, (label,), reading.oddities))
    return found


def _doubt(reading: _Reading, count: int) -> int:
    numbers = {label.number for label in reading.outer}
    wanted = set(range(1, count + 1))
    return len(wanted - numbers) + 2 * len(numbers - wanted) + reading.oddities


def _with_strays(outline: Outline, labels: Sequence[AnswerLabel], count: int) -> Outline:
    """A label in another style counts if its answer is missing, and it continues no list."""
    missing = set(range(1, count + 1)) - {label.number for label in outline}
    starts = {label.line for label in outline}
    found: list[AnswerLabel] = []
    runs: dict[Style, int] = {}
    for label in labels:
        if label.line in starts:
            found.append(label)
            runs = {}
        elif not found or label.number <= 1 or runs.get(label.style) == label.number - 1:
            runs[label.style] = label.number
        elif label.number in missing and label.number == found[-1].number + 1 and not label.style.depth:
            found.append(label)
            runs = {}
    return tuple(found)
