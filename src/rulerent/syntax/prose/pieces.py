"""Which blocks make one rule, and where a rule falls into sentences."""

import re
from dataclasses import dataclass, replace

from rulerent.syntax.prose.blocks import Block, blocks_of
from rulerent.syntax.prose.sentences import sentences

_RULES = frozenset({"item", "paragraph", "row", "quote", "code", "element", "import"})
_MARKER = re.compile(r"[ \t]*(?:>|[-+*]|\d+[.)])[ \t]*(?:\[[ xX]\][ \t]+(?=\S))?")
INDENT = re.compile(r"[ \t]*")
_WORD = re.compile(r"[^\W_]")
_COLONS = (":", "\N{FULLWIDTH COLON}")

Range = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    """A rule, or a part of the frame around rules, such as a heading."""

    kind: str
    start: int
    end: int
    block: Block
    """The block that it is, or the paragraph that it is a sentence of."""
    holders: tuple[Block, ...] = ()
    """The items and quotes around it, outermost first."""

    @property
    def is_rule(self) -> bool:
        return self.kind in _RULES or self.kind == "sentence"


def pieces_of(text: str, *, fine: bool) -> list[Piece]:
    """Everything in the body, in order: by sentence if `fine`, else by rule."""
    return _pieces(text, blocks_of(text), (), fine)


def ends_in_colon(text: str, block: Block) -> bool:
    return text[block.start : block.end].rstrip(" \t*_").endswith(_COLONS)


def _pieces(text: str, blocks: list[Block], holders: tuple[Block, ...], fine: bool) -> list[Piece]:
    pieces = []
    for block, end in _with_code(text, blocks):
        if fine and end == block.end and _opens(block):
            pieces += _pieces(text, block.children, (*holders, block), fine)
        elif block.kind in _RULES and not _WORD.search(text, block.start, end):
            pieces.append(Piece("wordless", block.start, end, block, holders))
        elif fine and block.kind == "paragraph":
            pieces += _sentences(text, block, end, holders)
        else:
            pieces.append(Piece(block.kind, block.start, end, block, holders))
    return pieces


def _with_code(text: str, blocks: list[Block]) -> list[tuple[Block, int]]:
    """Each block with its end, which is that of the code blocks that it introduces."""
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and block.kind == "code" and _introduces(text, groups[-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])
    return [(group[0], group[-1].end) for group in groups]


def _introduces(text: str, group: list[Block], code: Block) -> bool:
    lead = group[0]
    blank_lines = code.first - group[-1].last - 1
    if blank_lines > 1:
        return False
    if lead.kind == "item":
        # Code that is set off below a list illustrates the whole list, unless the last item points at it.
        return blank_lines == 0 or ends_in_colon(text, lead)
    return lead.kind == "paragraph"


def _opens(block: Block) -> bool:
    """Whether its parts can go one at a time, and leave its marker standing."""
    kinds = [child.kind for child in block.children]
    if block.kind == "quote":
        return kinds == ["paragraph"]
    if block.kind != "item" or not kinds:
        return False
    return kinds[0] in ("paragraph", "comment") or block.children[0].first > block.first


def _sentences(text: str, paragraph: Block, end: int, holders: tuple[Block, ...]) -> list[Piece]:
    prefix = _MARKER if holders and holders[-1].first == paragraph.first else INDENT
    found = prefix.match(text, paragraph.start)
    start = found.end() if found else paragraph.start
    ranges = sentences(text[start : paragraph.end])
    pieces = [Piece("sentence", start + low, start + high, paragraph, holders) for low, high in ranges]
    if end > paragraph.end:
        pieces[-1] = replace(pieces[-1], end=end)
    return pieces
