"""Several requests in one call, and the reply cut into their answers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from rulerent.core.reply import Reply
from rulerent.corpus.probes.labels import AnswerLabel, find_labels
from rulerent.corpus.probes.outline import Outline, outlines
from rulerent.corpus.probes.text_tests import said
from rulerent.corpus.probes.trimming import answer_text, is_break, row_text, without_echo, without_footer

_OPENING = 'Answer each request below. Start each answer with "Answer N:", where N is its number.'
_ENDING = 'After the last answer, write "---".'
_MOST_LABELS = 1000
_INNER_LABEL = re.compile(r"(?i)[*_]*answer (\d{1,3})[*_]*:")
_WRAPPED = re.compile(r"```\w*\n(.*?)(?:\n```)?", re.DOTALL)


def numbered(asks: Sequence[str]) -> str:
    # Indented, a list inside a request does not read as more requests.
    items = [f"{number}. " + ask.strip().replace("\n", "\n   ") for number, ask in enumerate(asks, 1)]
    return "\n\n".join([f"{_OPENING} {_ENDING}", *items])


def split_numbered(reply: Reply, asks: Sequence[str]) -> list[Reply | None]:
    """An answer for each ask, without its label. None where it is missing, or its extent is in doubt."""
    text = said(reply.text)
    # The first label keeps its indent, or the others would seem nested under it.
    first = reply.text.lstrip("\r\n")
    text = " " * (len(first) - len(first.lstrip(" "))) + text
    wrapped = _WRAPPED.fullmatch(text.lstrip())
    if wrapped and not find_labels(text.split("\n")) and find_labels(wrapped[1].split("\n")):
        text = wrapped[1]
    # A model that is caught in a loop.
    if len(find_labels(text.split("\n"))) > _MOST_LABELS + len(asks):
        return [None] * len(asks)
    sheet = _Sheet(text.split("\n"), asks, reply)
    if len(asks) == 1 and not sheet.is_labelled_once:
        return [Reply(without_footer(text, (), is_closed=False), reply.cut_off, model=reply.model)]
    readings = (
        [sheet.answers(outline) for outline in outlines(sheet.labels, len(asks))] if sheet.labels else []
    )
    agreed = [{reading.get(number) for reading in readings} for number in range(1, len(asks) + 1)]
    return [found.pop() if len(found) == 1 else None for found in agreed]


class _Sheet:
    def __init__(self, lines: list[str], asks: Sequence[str], reply: Reply) -> None:
        self._lines, self._asks, self._reply = lines, dict(enumerate(asks, 1)), reply
        self.labels = self._past_echoes(find_labels(lines))

    @property
    def is_labelled_once(self) -> bool:
        return any(label.style.word for label in self.labels) or [label.line for label in self.labels] == [0]

    def answers(self, outline: Outline) -> dict[int, Reply]:
        if self._is_other_list(outline) or self._is_misnumbered(outline):
            return {}
        ends = [*(self._end_before(label, outline) for label in outline[1:]), len(self._lines)]
        texts = [self._text(label, end) for label, end in zip(outline, ends, strict=True)]
        is_closed = is_break(self._lines[-1])
        texts[-1] = without_footer(texts[-1], list(filter(None, texts[:-1])), is_closed=is_closed)
        seen = Counter(label.number for label in outline)
        found = {}
        for label, text in zip(outline, texts, strict=True):
            is_cut = self._reply.cut_off and label is outline[-1]
            if seen[label.number] == 1 and (text or is_cut) and not self._holds_another(label, text, seen):
                found[label.number] = Reply(text, is_cut, model=self._reply.model)
        return found

    def _text(self, label: AnswerLabel, end: int) -> str:
        ask = self._asks.get(label.number, "")
        if label.style.is_row:
            return row_text(label, self._lines[: label.line], ask)
        return answer_text(label, self._lines[label.line + 1 : end], ask)

    def _past_echoes(self, labels: list[AnswerLabel]) -> list[AnswerLabel]:
        """Some replies open with a copy of all the requests."""
        count = len(self._asks)
        opening = [label for label in labels if not label.style.depth][: count + 1]
        if [label.number for label in opening] != [*self._asks, 1]:
            return labels
        ends = [label.line for label in opening[1:count]]
        is_copy = all(not self._text(label, end) for label, end in zip(opening, ends, strict=False))
        return labels[labels.index(opening[-1]) :] if is_copy and self._echoes(opening[-2]) else labels

    def _echoes(self, label: AnswerLabel) -> bool:
        text = "\n".join([label.rest, *self._lines[label.line + 1 :]])
        return without_echo(text, self._asks.get(label.number, "")) != text

    def _end_before(self, label: AnswerLabel, outline: Outline) -> int:
        """`Question 2` before `Answer 2` is no part of answer 1."""
        index = self.labels.index(label)
        heads = {each.style for each in self.labels if each.line < outline[0].line}
        before = self.labels[index - 1]
        is_head = before.style in heads or self._echoes(before)
        return (
            before.line if is_head and before.number == label.number and before not in outline else label.line
        )

    def _is_other_list(self, outline: Outline) -> bool:
        """Bare numbers may be the steps of one answer, or a plan that the answers follow."""
        first, last = outline[0], outline[-1]
        if first.style.word:
            return False
        preamble = "\n".join(self._lines[: first.line]).strip()
        is_announced = preamble.endswith(":") and not re.search(r"(?i)answer|respon|repl", preamble)
        if is_announced and len(outline) != len(self._asks) and last.number == len(outline):
            return True
        again = [label for label in self.labels if label.line > last.line and label.style == first.style]
        if len(again) != len(self._asks):
            return False
        lead_in = "\n".join(self._lines[last.line : again[0].line]).strip()
        return "\n\n" in lead_in or not lead_in.rstrip("*_").endswith(":")

    def _is_misnumbered(self, outline: Outline) -> bool:
        """It counts from 0, or numbers its items otherwise than their own labels do."""
        if outline[0].number == 0 and outline[-1].number < len(self._asks):
            return True
        inner = ((label, _INNER_LABEL.match(label.rest)) for label in outline)
        return any(found and int(found[1]) != label.number for label, found in inner)

    def _holds_another(self, label: AnswerLabel, text: str, seen: Counter[int]) -> bool:
        """It repeats another request, or has the label of a missing answer in a place that was not read."""
        own = self._asks.get(label.number)
        if any(ask != own and without_echo(text, ask) != text for ask in self._asks.values()):
            return True
        missing = takewhile(lambda number: number not in seen, range(label.number + 1, len(self._asks) + 1))
        return any(_has_number(text, number) and not _has_number(text, number - 1) for number in missing)


def _has_number(text: str, number: int) -> bool:
    return bool(re.search(rf"(?i)(?:^|[\s*(\[])(?:answer {number}\b|p?{number}[.):\]]\**\s+\S)", text))
