"""The two things that an agent looks for in Markdown: comments to strip and `@path` words to follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from rulerent.core.pile import Fate, Omission

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_COMMENT = re.compile(r"<!--.*?-->", re.S)
_MENTION = re.compile(r"(?<![^\s\ufeff])@((?:\./|~/|/[^\s\\]|[A-Za-z0-9._-])(?:\\ |[^\s\\])*)")
_NEWLINES = re.compile(r"(?:\r?\n)*")


@dataclass(frozen=True)
class Mention:
    written: str
    line: int
    quoted: bool
    """In a code span or a comment. Claude Code follows it all the same when that is in a list item."""


def comments(source: str, start: int) -> list[Omission]:
    """The closed comments that begin a block at the top level of the body, which starts at `start`."""
    if source.find("<!--", start) < 0:
        return []
    starts = [start, *(start + end.end() for end in re.finditer(r"\r\n?|\n", source[start:])), len(source)]
    found = []
    tokens = _blocks(source[start:])
    paragraph_ends = {t.map[1] for t in tokens if t.type == "paragraph_open" and t.map and not t.level}
    for token in tokens:
        if token.level or not token.map or not _is_comment(token):
            continue
        # Unlike in CommonMark, an indented comment does not end a paragraph.
        if token.content.startswith(" ") and token.map[0] in paragraph_ends:
            continue
        first, last = starts[token.map[0]], starts[token.map[1]]
        if _COMMENT.sub("", token.content).strip():
            spans = [comment.span() for comment in _COMMENT.finditer(source, first, last)]
        else:
            blank = _NEWLINES.match(source, last)
            spans = [(first, blank.end() if blank else last)]
        found += [Omission(*span, Fate.STRIPPED, "a comment") for span in spans]
    return found


def mentions(source: str, start: int = 0) -> list[Mention]:
    if not re.search(r"(?<![A-Za-z0-9])@[\w.~/-]", source[start:]):
        return []
    lines_before = source.count("\n", 0, start)
    tokens = _blocks(source[start:])
    found: dict[tuple[str, int], Mention] = {}
    for index, token in enumerate(tokens):
        if "@" not in token.content or not token.map:
            continue
        plain = [word for text in _plain_texts(token) for word in _MENTION.findall(text)]
        raw = _MENTION.findall(token.content) if _is_item_text(tokens, index) else []
        for word in (*raw, *plain):
            offset = max(token.content.find(f"@{word}"), 0)
            line = lines_before + token.map[0] + token.content.count("\n", 0, offset) + 1
            found.setdefault((word, line), Mention(word, line, quoted=word not in plain))
    return list(found.values())


def _is_comment(token: "Token") -> bool:
    return token.type == "html_block" and token.content.lstrip().startswith("<!--") and "-->" in token.content


def _is_item_text(tokens: Sequence["Token"], index: int) -> bool:
    if tokens[index].type != "inline" or tokens[index - 1].type != "paragraph_open":
        return False
    level = tokens[index - 1].level
    parents = (tokens[before] for before in range(index - 2, -1, -1) if tokens[before].level < level)
    return level > 0 and next(parents).type == "list_item_open"


def _plain_texts(token: "Token") -> Iterator[str]:
    if _is_comment(token):
        yield _COMMENT.sub("", token.content)
    elif token.type == "inline":
        yield from "".join(_runs(_parser().inline.parse(token.content, _parser(), {}, []))).split("\0")


def _runs(tokens: Sequence["Token"]) -> Iterator[str]:
    """The text, with a NUL wherever markup interrupts it."""
    for token in tokens:
        if token.type == "text" or (token.type == "text_special" and token.content == token.markup):
            yield token.content
        else:
            yield from ("\0", *_runs(token.children or ()), "\0")


@lru_cache(maxsize=32)
def _blocks(body: str) -> list["Token"]:
    return _parser().parse(body)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable("entity")
    # Few blocks hold an `@`, and inline parsing is most of the cost.
    parser.core.ruler.disable(["inline", "text_join"])
    return parser
