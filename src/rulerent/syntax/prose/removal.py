"""An instruction file without some of its rules."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulerent.core.errors import MeasurementError
from rulerent.syntax.prose.cuts import Cut, line_cut, sentence_cuts
from rulerent.syntax.prose.pieces import Piece, pieces_of
from rulerent.syntax.prose.rule import ProseRule


class _Place(NamedTuple):
    kind: str
    start: int
    end: int
    depth: int
    starts_block: bool


class _Suspect(NamedTuple):
    """A cut with a patch left to try."""

    place: int
    patches: int
    number: int


def without(text: str, rules: Iterable[ProseRule]) -> str:
    """The text less these rules, which `split_prose` found in this very text.

    The result is read again. Where what is left would read differently, as when two paragraphs meet,
    a blank line or an empty comment takes the place of the rule.
    """
    going = list(rules)
    if not going:
        return text
    if foreign := [rule.id for rule in going if text[slice(*rule.chars)] != rule.text]:
        raise ValueError(f"The rule {foreign[0]} was not found in this text.")
    sentences = {rule.chars for rule in going if rule.grain == "sentence"}
    fine = bool(sentences)
    pieces = pieces_of(text, fine=fine)
    cuts = [line_cut(text, *rule.chars) for rule in going if rule.grain != "sentence"]
    cuts += sentence_cuts(text, pieces, sentences)
    result = _patched(text, _outermost(cuts), pieces, fine)
    if result is None:
        raise MeasurementError(
            f"Taking out {', '.join(rule.id for rule in going[:3])} changes how the text around it reads, "
            "so it cannot be measured alone. Set it off with blank lines, or choose a coarser grain.",
            slug="inseparable-rule",
        )
    return result


def _outermost(cuts: list[Cut]) -> list[Cut]:
    kept: list[Cut] = []
    for cut in sorted(cuts, key=lambda cut: (cut.start, -cut.end)):
        if not kept or cut.start >= kept[-1].end:
            kept.append(cut)
    return kept


def _patched(text: str, cuts: list[Cut], pieces: list[Piece], fine: bool) -> str | None:
    """Tries the next patch wherever a piece that stays is no longer found as it was."""
    starts = [cut.start for cut in cuts]
    staying = [piece for piece in pieces if not _is_cut(piece, cuts, starts)]
    choices = [0] * len(cuts)
    while True:
        result, shifts = _apply(text, cuts, choices)
        found = set(_places(pieces_of(result, fine=fine), [], [0]))
        expected = list(_places(staying, starts, shifts))
        lost = [at for at, place in enumerate(expected) if place not in found]
        strays = [place.start for place in found.difference(expected) if place.kind != "comment"]
        if not lost and not strays:
            return result
        untried = [
            _Suspect(cut.start + shifts[at], len(cut.patches), at)
            for at, cut in enumerate(cuts)
            if choices[at] + 1 < len(cut.patches)
        ]
        blamed = _blamed(untried, expected, lost, strays)
        if not blamed:
            return None
        for at in blamed:
            choices[at] += 1


def _places(pieces: list[Piece], starts: list[int], shifts: list[int]) -> Iterator[_Place]:
    """Where the pieces are once the cuts that begin at `starts` have moved them."""
    block = None
    for piece in pieces:
        shift = shifts[bisect_right(starts, piece.start)]
        yield _Place(
            piece.kind, piece.start + shift, piece.end + shift, len(piece.holders), piece.block is not block
        )
        block = piece.block


def _is_cut(piece: Piece, cuts: list[Cut], starts: list[int]) -> bool:
    before = bisect_right(starts, piece.start)
    return before > 0 and piece.start < cuts[before - 1].end


def _apply(text: str, cuts: list[Cut], choices: list[int]) -> tuple[str, list[int]]:
    """The new text, and how far what follows none, one, two… of the cuts has moved."""
    parts, shifts, at = [], [0], 0
    for cut, choice in zip(cuts, choices, strict=True):
        parts += [text[at : cut.start], cut.patches[choice]]
        shifts.append(shifts[-1] + len(cut.patches[choice]) - (cut.end - cut.start))
        at = cut.end
    return "".join([*parts, text[at:]]), shifts


def _blamed(untried: list[_Suspect], expected: list[_Place], lost: list[int], strays: list[int]) -> set[int]:
    """The cuts to patch next: one just above each lost piece, or else the nearest to the harm."""
    places = [suspect.place for suspect in untried]
    blamed = set()
    for at in lost:
        first = bisect_left(places, expected[at - 1].end) if at else 0
        if between := untried[first : bisect_right(places, expected[at].start)]:
            # A bare marker has the fewest patches, and no patch below it could save its children.
            blamed.add(min(reversed(between), key=lambda suspect: suspect.patches).number)
    if blamed or not untried:
        return blamed
    harm = expected[lost[0]].end if lost else min(strays)
    return {min(untried, key=lambda suspect: abs(suspect.place - harm)).number}
