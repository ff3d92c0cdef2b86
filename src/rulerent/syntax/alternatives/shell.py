"""The patterns of a shell script: those of `grep`, `=~` and `case`, and strings that they may be given."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.alternatives.spelling import (
    CODED,
    Char,
    Dialect,
    Spelling,
    hole,
    pieces,
    spelt,
    unescaped,
)
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.comparisons import comparisons
from rulerent.syntax.shell.grep import Grep, as_grep, pattern_text
from rulerent.syntax.trees import extent, text, walk, walk_region
from rulerent.syntax.words import word_set

_WORDS = word_set("string raw_string ansi_c_string concatenation word heredoc_body")
_EXPANSION = r"\$\{[^}]*\}|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\$[A-Za-z_]\w*|\$[\d@*]"
_QUOTED = rf"""\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|{_EXPANSION}|[^"\\])*+"|\\.|{_EXPANSION}"""
_DEFAULT = re.compile(rb"""(?s)("?)\$\{\w+:?[-=](.*)\}\1""")
_ANY: tuple[Dialect, ...] = ("perl", "basic")
_MODES: dict[str, tuple[Dialect, ...]] = {
    "E": ("extended",),
    "P": ("perl",),
    "G": ("basic",),
    "F": (),
    "--extended-regexp": ("extended",),
    "--perl-regexp": ("perl",),
    "--basic-regexp": ("basic",),
    "--fixed-strings": (),
    "egrep": ("extended",),
    "fgrep": (),
    "rg": ("perl",),
}


def shell_spellings(source: bytes, root: Node, region: Span) -> Iterator[Spelling]:
    read: list[Span] = []
    for node in walk_region(root, region):
        # The nodes come in file order, so a place that one starts after can hold none of the rest.
        read = [place for place in read if place.end >= node.start_byte]
        if any(place.holds(extent(node)) for place in read):
            continue
        for place, spelling in _patterns(source, node, region):
            read.append(place)
            yield spelling


def _patterns(source: bytes, node: Node, region: Span) -> Iterator[tuple[Span, Spelling]]:
    if node.type == "case_item":
        label = nodes.case_label(node)
        yield label, Spelling(_word(source, label, quoting_disarms=True), ("glob",), certain=True)
    elif grep := as_grep(node):
        for pattern in grep.patterns:
            yield extent(pattern), _of_grep(source, node, grep, pattern)
    elif nodes.is_test(node):
        for one in comparisons(node):
            dialects: tuple[Dialect, ...] = ("extended",) if one.operator == "=~" else ()
            yield one.right, Spelling(_word(source, one.right, quoting_disarms=True), dialects, certain=True)
    elif node.type == "heredoc_body":
        yield extent(node), Spelling(spelt(source, extent(node)), _ANY)
    elif node.type in _WORDS and not _holds_commands(node, region):
        yield extent(node), Spelling(_value(source, extent(node)), _ANY)


def _holds_commands(word: Node, region: Span) -> bool:
    """The rule stands inside a `$(...)` of this word."""
    return any(one.type == "command_substitution" and extent(one).holds(region) for one in walk(word))


def _of_grep(source: bytes, command: Node, grep: Grep, pattern: Node) -> Spelling:
    option = len(nodes.unquote(text(pattern))) - len(pattern_text(pattern, grep))
    chars = _word(source, extent(pattern))
    before = [text(one) for one in nodes.arguments(command) if one.start_byte < pattern.start_byte]
    others = [text(one) for one in nodes.arguments(command) if one not in grep.patterns]
    modes = [nodes.command_name(command)]
    for word in (*map(nodes.unquote, others), "".join(char.value for char in chars[:option])):
        modes += list(word) if re.fullmatch(r"-[a-zA-Z\d]+", word) else [word] * word.startswith("--")
    stated = [_MODES[mode] for mode in modes if mode in _MODES]
    if not stated and any("$" in word for word in before):
        return Spelling(chars[option:], _ANY)
    return Spelling(chars[option:], stated[-1] if stated else ("basic",), certain=True)


def _value(source: bytes, word: Span) -> list[Char]:
    """A word, or the default in `"${SETTING:-default}"`."""
    default = _DEFAULT.fullmatch(source, *word)
    if default is None or default[2].count(b"{") < default[2].count(b"}") or b"${" in default[2]:
        return _word(source, word)
    inside = Span(*default.span(2))
    is_quoted = default[1] and not default[2].startswith(b'"')
    return _double_quoted(source, inside) if is_quoted else _word(source, inside)


def _word(source: bytes, word: Span, quoting_disarms: bool = False) -> list[Char]:
    """`quoting_disarms` where the shell itself does the matching, and so knows what was quoted."""
    chars: list[Char] = []
    for raw, place in pieces(source, word, _QUOTED):
        if len(raw) == 1:
            chars.append(Char(raw, *place))
        else:
            chars += [one._replace(inert=one.inert or quoting_disarms) for one in _quoted(source, raw, place)]
    return chars


def _quoted(source: bytes, raw: str, place: Span) -> list[Char]:
    inside = Span(place.start + 1, place.end - 1)
    if raw.startswith("$'"):
        escapes = rf"""{CODED}|\\[0-7]{{1,3}}|\\[\\'"abfnrtv]"""
        return spelt(source, Span(inside.start + 1, inside.end), escapes, unescaped)
    if raw.startswith("'"):
        return spelt(source, inside)
    if raw.startswith('"'):
        return _double_quoted(source, inside)
    if raw.startswith("\\"):
        return [] if raw[1] == "\n" else [Char(raw[1], *place)]
    return [hole(place)]


def _double_quoted(source: bytes, inside: Span) -> list[Char]:
    found = pieces(source, inside, rf"""\\[\\"$`\n]|{_EXPANSION}""")
    return [
        Char(raw[-1], *place) if len(raw) == 1 or raw.startswith("\\") else hole(place)
        for raw, place in found
        if raw != "\\\n"
    ]
