"""The stretches of text that go when rules are removed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from rulerent.syntax.prose.blocks import LINE_ENDING
from rulerent.syntax.prose.pieces import INDENT, Piece, Range

_BREAK = "<!-- -->"


@dataclass(frozen=True)
class Cut:
    start: int
    end: int
    patches: tuple[str, ...] = ("",)
    """What may stand in its place to keep the neighbours apart, the least first."""


def line_cut(text: str, start: int, end: int) -> Cut:
    """Whole lines, with their line ending."""
    own_ending = LINE_ENDING.match(text, end)
    ending, indent = _ending_near(text, end), _indent_at(text, start)
    # Only a block of its own keeps what is indented from joining the list item above.
    patches = ("", ending, ending * 2, ending * 3, indent + _BREAK + ending, _BREAK + ending)
    return Cut(start, own_ending.end() if own_ending else end, patches)


def sentence_cuts(text: str, pieces: list[Piece], gone: set[Range]) -> Iterator[Cut]:
    """An item whose every part goes takes its marker along."""
    staying = Counter(
        holder.start for piece in pieces if (piece.start, piece.end) not in gone for holder in piece.holders
    )
    for _, group in groupby(pieces, key=lambda piece: piece.block.start):
        run = list(group)
        going = [(piece.start, piece.end) in gone for piece in run]
        if not any(going):
            continue
        first, last = run[0], run[-1]
        emptied = next((holder for holder in first.holders if not staying[holder.start]), None)
        if emptied:
            yield line_cut(text, emptied.start, emptied.end)
        elif not all(going):
            yield from _within_paragraph(text, run, going)
        elif first.holders and first.holders[-1].first == first.block.first:
            # The marker stays for the children. An item that is left empty may lose them.
            yield Cut(_after_marker(text, first), last.end, ("", _BREAK))
        else:
            yield line_cut(text, first.block.start, max(last.end, last.block.end))


def _within_paragraph(text: str, run: list[Piece], going: list[bool]) -> Iterator[Cut]:
    last_kept = max(at for at, goes in enumerate(going) if not goes)
    for at in range(last_kept):
        if going[at]:
            yield Cut(run[at].start, run[at + 1].start)
    if going[-1]:
        ending = _ending_near(text, run[-1].end)
        below = ending + " " * (_after_marker(text, run[0]) - run[0].block.start) + _BREAK
        yield Cut(run[last_kept].end, run[-1].end, ("", ending, ending * 2, ending * 3, below))


def _after_marker(text: str, piece: Piece) -> int:
    """A task's box goes with its text."""
    box = text.find("[", piece.block.start, piece.start)
    return box if box >= 0 else piece.start


def _ending_near(text: str, at: int) -> str:
    found = LINE_ENDING.search(text, at) or LINE_ENDING.search(text)
    return found[0] if found else "\n"


def _indent_at(text: str, at: int) -> str:
    found = INDENT.match(text, at)
    return found[0] if found else ""
