"""The headings and tags above each piece of a file."""

from collections import defaultdict
from collections.abc import Iterator

from rulerent.syntax.prose.blocks import Block
from rulerent.syntax.prose.pieces import Piece


def is_boundary(piece: Piece) -> bool:
    return piece.kind in ("heading", "opening", "closing") and not piece.holders


def with_sections(pieces: list[Piece]) -> Iterator[tuple[Piece, tuple[str, ...]]]:
    paired = _paired_tags([piece.block for piece in pieces if is_boundary(piece)])
    above: list[Block] = []
    titles: tuple[str, ...] = ()
    for piece in pieces:
        if is_boundary(piece) and (piece.kind == "heading" or piece.start in paired):
            _enter(above, piece.block)
            titles = tuple(block.title if block.depth else f"<{block.title}>" for block in above)
        yield piece, titles


def _paired_tags(blocks: list[Block]) -> set[int]:
    """Where those tags start that have a partner. A lone `<name>` is a placeholder and holds nothing."""
    opened: defaultdict[str, list[int]] = defaultdict(list)
    paired = set()
    for block in blocks:
        if block.kind == "opening":
            opened[block.title].append(block.start)
        elif block.kind == "closing" and opened[block.title]:
            paired |= {opened[block.title].pop(), block.start}
    return paired


def _enter(above: list[Block], block: Block) -> None:
    if block.kind == "closing":
        places = [at for at, outer in enumerate(above) if not outer.depth and outer.title == block.title]
        if places:
            del above[places[-1] :]
        return
    # A tag's depth is 0, so a heading inside a tag never ends it.
    while block.depth and above and above[-1].depth >= block.depth:
        above.pop()
    above.append(block)
