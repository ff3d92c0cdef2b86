"""An instruction file as a list of rules."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, cast, get_args

from rulerent.core.errors import InputError
from rulerent.core.rule import Span
from rulerent.syntax.naming import Namer
from rulerent.syntax.prose.pieces import Piece, ends_in_colon, pieces_of
from rulerent.syntax.prose.rule import Grain, Kind, ProseRule
from rulerent.syntax.prose.sections import is_boundary, with_sections
from rulerent.syntax.prose.slug import prose_slug


class _Found(NamedTuple):
    kind: Kind
    start: int
    end: int
    sections: tuple[str, ...]
    lead_in: int | None = None


def split_prose(text: str, by: Grain = "rule") -> list[ProseRule]:
    """The rules in file order. Their spans never overlap."""
    if by not in get_args(Grain):
        raise InputError(f"{by!r} is no grain. Choose section, rule or sentence.", slug="unknown-grain")
    pieces = pieces_of(text, fine=by == "sentence")
    line_starts = [0, *(ending.end() for ending in re.finditer("\n", text))]
    namer = Namer()
    rules = []
    index = offset = 0
    for found in _sections(pieces) if by == "section" else _rules(text, pieces):
        own = text[found.start : found.end]
        start = offset + _bytes(text[index : found.start])
        index, offset = found.end, start + _bytes(own)
        named_after = found.sections[-1].strip("<>") if by == "section" and found.sections else own
        rules.append(
            ProseRule(
                id=namer.id_for(prose_slug(named_after)),
                span=Span(start, offset),
                chars=(found.start, found.end),
                line=bisect_right(line_starts, found.start),
                end_line=bisect_right(line_starts, found.end),
                text=own,
                sections=found.sections,
                kind=found.kind,
                grain=by,
                lead_in=None if found.lead_in is None else bisect_right(line_starts, found.lead_in),
            )
        )
    return rules


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def _rules(text: str, pieces: list[Piece]) -> Iterator[_Found]:
    lead_in = None
    for piece, sections in with_sections(pieces):
        outermost = piece.holders[0] if piece.holders else piece.block
        listed = outermost.kind in ("item", "header", "row")
        if piece.is_rule:
            outer = lead_in if listed else None
            leader = piece.holders[-2].start if len(piece.holders) > 1 else outer
            yield _Found(cast(Kind, piece.kind), piece.start, piece.end, sections, leader)
        if not listed:
            leads = outermost.kind == "paragraph" and piece.end <= outermost.end
            lead_in = piece.start if leads and ends_in_colon(text, outermost) else None


def _sections(pieces: list[Piece]) -> Iterator[_Found]:
    """What lies between two headings or tags. These stay, since the sections below them need them."""
    for _, run in groupby(with_sections(pieces), key=lambda placed: is_boundary(placed[0])):
        content = [(piece, above) for piece, above in run if piece.is_rule or piece.kind == "header"]
        if any(piece.is_rule for piece, _ in content):
            (first, sections), (last, _) = content[0], content[-1]
            yield _Found("section", first.start, last.end, sections)
