"""Markdown as instruction files use it: CommonMark blocks, tables, and XML-style tags around Markdown."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, list_block
from markdown_it.token import Token

_NAME = r"[^\W\d][\w.-]*(?::[\w.-]+)?"
_ATTRIBUTES = r"""(?:\s(?:[^<>"]|"[^"]*")*)?"""
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>{_NAME}){_ATTRIBUTES}/?>")
_ELEMENT = re.compile(rf"<(?P<name>{_NAME}){_ATTRIBUTES}>.*</(?P=name)>")
_VOID = frozenset({"br", "hr", "img", "input", "source"})
_CAPTIONS = frozenset({"summary", "h1", "h2", "h3", "h4", "h5", "h6"})
_INLINE = frozenset({"a", "b", "code", "em", "i", "kbd", "span", "strong", "sub", "sup", "u"})
# Past this depth markdown-it gives up on the rest of the text; its default is ten nested lists.
_DEEPEST = 200


class _State(StateBlock):
    """Between tags, people indent to show nesting, not code."""

    open_tags = 0

    def is_code_block(self, line: int) -> bool:
        return not self.open_tags and super().is_code_block(line)


def block_tokens(source: str) -> list[Token]:
    """The blocks of a text whose lines end in LF. Inline markup, the slow part, is left unparsed."""
    parser = _parser()
    state = _State(source, parser, {"last_comment_end": source.rfind("-->")}, [])
    parser.block.tokenize(state, 0, state.lineMax)
    return state.tokens


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _DEEPEST}).enable("table")
    ends = ["paragraph", "reference", "blockquote"]
    # An HTML block would swallow the Markdown after its tag, up to the next blank line.
    parser.block.ruler.at("html_block", _comment, {"alt": ends})
    parser.block.ruler.before("html_block", "tag", _tag, {"alt": ends})
    parser.block.ruler.at("list", _list, {"alt": ends})
    return parser


def _list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Between tags, an item that is indented by four still ends the text of the item before it."""
    if not (silent and isinstance(state, _State) and state.open_tags):
        return list_block(state, line, end, silent)
    indent, state.listIndent = state.listIndent, -1
    found = list_block(state, line, end, silent)
    state.listIndent = indent
    return found


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<!--", start) or start > state.env["last_comment_end"]:
        return False
    return html_block(state, line, end, silent)


def _tag(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that is one tag, or one whole element."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<", start) or state.is_code_block(line):
        return False
    text = state.src[start : state.eMarks[line]].rstrip()
    found = _TAG.fullmatch(text) or _ELEMENT.fullmatch(text)
    if not found or (found.re is _ELEMENT and found["name"] in _INLINE):
        return False
    if silent:
        return True
    token = state.push(_role(found), "", 0)
    token.map, token.content = [line, line + 1], found["name"]
    state.line = line + 1
    if isinstance(state, _State) and state.level == 0:
        step = {"opening": 1, "closing": -1}.get(token.type, 0)
        state.open_tags = max(0, state.open_tags + step)
    return True


def _role(found: re.Match[str]) -> str:
    if found.re is _ELEMENT:
        return "caption" if found["name"] in _CAPTIONS else "element"
    if found["name"] in _VOID or found[0].endswith("/>"):
        return "hr"
    return "closing" if found["closes"] else "opening"
