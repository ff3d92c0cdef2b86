"""The strings and regex literals of Python and JavaScript."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.alternatives.spelling import CODED, Char, Dialect, Spelling, hole, spelt, unescaped
from rulerent.syntax.code import nodes
from rulerent.syntax.code.joined import is_sum, operands
from rulerent.syntax.trees import children, extent, span, text, walk_region
from rulerent.syntax.words import word_set

_STRINGS = word_set("string concatenated_string template_string")
_HOLES = word_set("interpolation template_substitution")
_PYTHON_ESCAPES = rf"""{CODED}|\\[0-7]{{1,3}}|\\\r?\n|\\[\\'"abfnrtv]"""
_JAVASCRIPT_ESCAPES = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\u\{[0-9a-fA-F]{1,5}\}|\\\r\n|\\."
_TAKES_FIXED = word_set(
    "escape startswith endswith startsWith endsWith includes indexOf find count fnmatch fnmatchcase minimatch"
)
_VERBOSE = re.compile(r"\.(?:VERBOSE|X)\b|\bVERBOSE\b")


def code_spellings(source: bytes, root: Node, region: Span, is_python: bool) -> Iterator[Spelling]:
    for node in walk_region(root, region, _is_text):
        if node.type == "regex_pattern":
            yield Spelling(spelt(source, extent(node)), ("javascript",), certain=True)
        elif _is_text(node) and (spelling := _in_context(source, node, is_python)):
            yield spelling


def _in_context(source: bytes, node: Node, is_python: bool) -> Spelling | None:
    user = node.parent
    while user and user.type in (
        "parenthesized_expression",
        "argument_list",
        "arguments",
        "keyword_argument",
    ):
        user = user.parent
    call = nodes.as_call(user) if user else None
    if (user and nodes.as_comparison(user)) or (call and call.name in _TAKES_FIXED):
        return None
    chars = _chars(source, node, is_python)
    is_first = bool(call and call.arguments and span(call.arguments[0]).holds(span(node)))
    compiles = bool(call and (text(call.receiver) in ("re", "regex") or call.name == "RegExp"))
    certain = compiles and is_first
    if certain and call:
        flags = [text(argument) for argument in call.arguments[1:]]
        is_plain = all(re.fullmatch(r"(?:flags ?= ?)?(?:re\.\w+|[ |])*|[a-z_.]+", one) for one in flags)
        named = any(map(_VERBOSE.search, flags))
    else:
        is_plain = named = False
    # Flags that are given elsewhere: only a pattern that is laid out in lines is taken to want them.
    laid_out = any(char.value == "\n" for char in chars)
    verbose = named or (not is_plain and laid_out and bool(_VERBOSE.search(source.decode(errors="replace"))))
    dialect: Dialect = "perl" if is_python else "javascript"
    return Spelling(chars, (dialect,), certain, verbose and is_python)


def _terms(node: Node) -> list[Node]:
    return operands(node, lambda one: one.type == "concatenated_string" or is_sum(one))


def _is_text(node: Node) -> bool:
    return any(term.type in _STRINGS for term in _terms(node))


def _chars(source: bytes, node: Node, is_python: bool) -> list[Char]:
    chars: list[Char] = []
    for term in _terms(node):
        if term.type not in _STRINGS:
            chars.append(hole(span(term), writable=False))
            continue
        escapes = _python_escapes(term) if is_python else _javascript_escapes(term)
        at = term.children[0].end_byte
        for inner in children(term):
            if inner.type in _HOLES:
                chars += [*spelt(source, Span(at, inner.start_byte), escapes, _meaning), hole(span(inner))]
                at = inner.end_byte
        # The grammar counts a raw string's last backslashes to its closing quote.
        quote = len(text(term.children[-1]).lstrip("\\"))
        chars += spelt(source, Span(at, term.end_byte - quote), escapes, _meaning)
    return chars


def _python_escapes(string: Node) -> str:
    prefix = text(string.children[0]).lower()
    escapes = "(?!)" if "r" in prefix else _PYTHON_ESCAPES
    return rf"\{{\{{|\}}\}}|{escapes}" if "f" in prefix else escapes


def _javascript_escapes(string: Node) -> str:
    return "(?!)" if text(string.prev_sibling) == "String.raw" else _JAVASCRIPT_ESCAPES


def _meaning(escape: str) -> str:
    return unescaped(escape) if escape.startswith("\\") else escape[0]
