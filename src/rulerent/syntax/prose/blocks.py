"""The blocks of an instruction file, placed in its untouched text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rulerent.syntax.prose.front_matter import front_matter

if TYPE_CHECKING:
    from markdown_it.token import Token

# Not `str.splitlines`, which also breaks at U+2028 and form feeds, where Markdown does not.
LINE_ENDING = re.compile(r"\r\n|\r|\n")

_KINDS = {
    "list_item_open": "item",
    "paragraph_open": "paragraph",
    "blockquote_open": "quote",
    "heading_open": "heading",
    "table_open": "header",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "html_block": "comment",
    **{name: name for name in ("hr", "definition", "opening", "closing", "element", "caption")},
}
_IMPORT = re.compile(r" {0,3}@\S*[./]\S+[ \t]*")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass
class Block:
    kind: str
    first: int
    last: int
    """Its first and its last line that is not blank, counted from 0 at the start of the body."""
    start: int
    end: int
    """Indexes into the text: the start of the first line, and the end of the last before its line ending."""
    title: str = ""
    """A heading's text, or a tag's name."""
    depth: int = 0
    children: list["Block"] = field(default_factory=list)


class _Lines:
    def __init__(self, text: str, start: int) -> None:
        self.texts = LINE_ENDING.split(text[start:])
        self._starts = [start, *(ending.end() for ending in LINE_ENDING.finditer(text, start))]

    def block(self, kind: str, first: int, stop: int) -> Block:
        last = min(stop, len(self.texts)) - 1
        while last > first and not self.texts[last].strip(" \t"):
            last -= 1
        return Block(kind, first, last, self._starts[first], self._starts[last] + len(self.texts[last]))


def body_start(text: str) -> int:
    matter = front_matter(text)
    return matter.end if matter else int(text.startswith("\ufeff"))


def blocks_of(text: str) -> list[Block]:
    """The outermost blocks. A list gives its items; a table gives its header and its rows."""
    from rulerent.syntax.prose.dialect import block_tokens

    lines = _Lines(text, body_start(text))
    # With a last line ending, markdown-it reads the last line like any other.
    return _read(iter(block_tokens("\n".join([*lines.texts, ""]))), lines)


def _read(tokens: Iterator["Token"], lines: _Lines) -> list[Block]:
    """The blocks up to the end of the item or quote that is open."""
    blocks: list[Block] = []
    for token in tokens:
        if token.type in ("list_item_close", "blockquote_close"):
            break
        if token.type not in _KINDS or token.map is None:
            continue
        block = lines.block(_KINDS[token.type], *token.map)
        if block.kind in ("item", "quote"):
            block.children = _read(tokens, lines)
        elif block.kind == "heading":
            block.title, block.depth = " ".join(next(tokens).content.split()), int(token.tag[1])
        elif block.kind in ("opening", "closing"):
            block.title = token.content
        elif block.kind == "comment" and _COMMENT.sub("", token.content).strip():
            block.kind = "element"
        elif block.kind == "header":
            block = lines.block("header", block.first, block.first + 2)
        elif block.kind == "row" and block.first <= blocks[-1].last:
            continue
        blocks += _imports(block, lines) or [block]
    return blocks


def _imports(block: Block, lines: _Lines) -> list[Block]:
    """A paragraph of nothing but `@path` lines is one rule a line."""
    numbers = range(block.first, block.last + 1)
    if block.kind != "paragraph" or not all(_IMPORT.fullmatch(lines.texts[number]) for number in numbers):
        return []
    return [lines.block("import", number, number + 1) for number in numbers]
