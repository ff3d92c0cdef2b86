"""The lines of a reply that may start a numbered answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

ANSWER_WORDS = ("answer", "response", "reply")
QUESTION_WORDS = ("question", "request", "task", "probe", "item", "q")
_WORDS = "|".join((*ANSWER_WORDS, *QUESTION_WORDS, "no\\.", "a", "p", "r"))
_LABEL = re.compile(
    rf"""(?P<indent>[ \t]*+)
    (?P<quote>(?:>[ ]?)*+)(?P<cell>\|[ ]*+)?(?:[-*+][ ]++)?(?P<heading>\#{{1,6}}\s++)?
    (?P<bold>\*{{1,3}}|_{{1,3}})?(?P<open>[\[(\uff08\u3010])?
    (?:(?P<word>{_WORDS})(?:[ ](?:to|for)(?:[ ](?:{_WORDS}))?)?\s?)?
    (?P<hash>\#)?(?P<number>\d{{1,3}})(?!\d)
    (?P<shut>[*_]{{1,3}})?
    (?P<mark>[\])\uff09\u3011][.:]?|[.:](?=[\s*_`\u2e80-\ud7af]|$)
    |[\uff0e\uff1a\u3001]|\s:|\s[-\u2013\u2014](?=\s))?
    (?P<late>(?(bold)(?(shut)|(?:(?P=bold):?)?)))(?P<rest>.*)""",
    re.VERBOSE | re.IGNORECASE,
)
_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)([^`]*)")


class Style(NamedTuple):
    word: str
    heading: int
    is_bold: bool
    mark: str
    is_quoted: bool
    is_row: bool
    depth: int


@dataclass(frozen=True)
class AnswerLabel:
    line: int
    number: int
    style: Style
    rest: str
    """What follows it on its line."""
    is_title: bool
    """The rest is part of the heading, or of the bold text."""
    is_spaced: bool
    """A blank line comes before it."""


def unfenced(lines: Sequence[str]) -> Iterator[int]:
    """The indexes of the lines that do not start inside a code fence."""
    fence = ""
    for index, line in enumerate(lines):
        if not fence:
            yield index
            label = _LABEL.match(line)
            opening = _FENCE.fullmatch(label["rest"] if label else line)
            fence = opening[1] if opening else ""
        elif (closing := _FENCE.fullmatch(line)) and closing[1].startswith(fence) and not closing[2].strip():
            fence = ""


def find_labels(lines: Sequence[str]) -> list[AnswerLabel]:
    matches = [(index, match) for index in unfenced(lines) if (match := _labelled(lines[index]))]
    margin = min((_indent(match) for _, match in matches), default=0)
    return [
        _label(index, match, margin, index == 0 or not lines[index - 1].strip(" \t>"))
        for index, match in matches
    ]


def _labelled(line: str) -> re.Match[str] | None:
    match = _LABEL.match(line)
    if match is None:
        return None
    if match["cell"]:
        return match if match["rest"].lstrip().startswith("|") else None
    if match["open"]:
        return match if match["mark"] and not match["rest"].startswith("(") else None
    is_dressed = match["word"] or match["heading"] or match["hash"] or match["bold"]
    stands_alone = not match["rest"].strip() or (match["bold"] and match["shut"])
    is_plain_label = match["heading"] or match["word"] == "P" or (match["bold"] and match["word"])
    needs_no_mark = (is_dressed and stands_alone) or (is_plain_label and match["rest"].startswith(" "))
    return match if match["mark"] or needs_no_mark else None


def _indent(match: re.Match[str]) -> int:
    return len(match["indent"].expandtabs(4))


def _label(index: int, match: re.Match[str], margin: int, is_spaced: bool) -> AnswerLabel:
    word, bold, rest = (match["word"] or "").lower(), match["bold"] or "", match["rest"].strip()
    is_open = bool(bold) and not match["shut"] and not match["late"]
    is_title = bool(match["heading"]) or (is_open and rest.endswith(bold))
    if is_open:
        rest = rest.replace(bold, "", 1)
    depth = (_indent(match) - margin) // 2
    if word:
        # The word is enough to tell it from a list.
        style = Style(word, 0, False, "", bool(match["quote"]), bool(match["cell"]), 0)
    else:
        mark = (match["open"] or "") + (match["mark"] or "")
        heading = len((match["heading"] or "").strip())
        style = Style("", heading, bool(bold), mark, bool(match["quote"]), bool(match["cell"]), depth)
    return AnswerLabel(index, int(match["number"]), style, rest, is_title, is_spaced)
