"""Rules that a named string holds: one pattern, or a list that the program splits."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.entries import Place
from rulerent.syntax.lines import NEWLINE, piece_sites
from rulerent.syntax.site import Site
from rulerent.syntax.trees import span, text
from rulerent.syntax.values import Value

_REGEX_FUNCTIONS = frozenset(
    {"search", "match", "fullmatch", "findall", "finditer", "compile", "RegExp", "test", "fnmatch"}
)


def constant_sites(flow: Flow, node: Node, target: Node, value: Value, eager: bool) -> Iterator[Site]:
    name = nodes.last_name(target)
    if not name or words.names_plumbing(name):
        return
    uses = flow.uses(target) if value.is_string or value.kind == "call" else []
    scopes = (*nodes.scopes_of(node), name)
    if value.kind == "call" or "\n" in value.text.strip():
        yield from _split_string(flow, node, target, uses, scopes)
    if not value.is_string or not value.text or any(_splits(use) for use in uses):
        return
    if re.search(r"\{[A-Za-z_]", value.text) and not re.search(
        r"[^\W_]", re.sub(r"\$?\{.*?\}|\\\w", "", value.text)
    ):
        return
    matched = any(_is_pattern_argument(use) for use in uses)
    ways = flow.reach_of_name(target)
    is_pattern = (
        value.is_regex
        or matched
        or (
            words.names_rules(name)
            and not words.looks_like_prose(value.text)
            and not words.is_vocabulary(value.text)
            and bool(ways)
        )
    )
    if eager or (is_pattern and (ways or not uses or words.names_rules(name))):
        place = Span(target.start_byte, span(node).end)
        yield Site(
            place,
            "constant",
            name,
            scopes,
            (value.text,),
            words.direction_of(name, ways),
            disable=(value.disabled,),
        )


def _is_pattern_argument(use: Node) -> bool:
    call = use.parent and use.parent.parent and nodes.as_call(use.parent.parent)
    if not call or call.name not in _REGEX_FUNCTIONS or not call.arguments:
        return False
    if call.name == "fnmatch":
        return call.arguments[-1] == use
    return call.arguments[0] == use and (text(call.receiver) in ("re", "regex") or call.name == "RegExp")


def _splits(node: Node) -> nodes.Call | None:
    """The `.split()` or `.splitlines()` that a string goes to, perhaps by way of `.strip()`."""
    call = node.parent and node.parent.parent and nodes.as_call(node.parent.parent)
    if not call or call.receiver != node or node.parent is None or node.parent.parent is None:
        return None
    return (
        call
        if call.name in ("split", "splitlines")
        else _splits(node.parent.parent)
        if call.name in ("strip", "trim")
        else None
    )


def _split_string(
    flow: Flow, node: Node, target: Node, uses: list[Node], scopes: tuple[str, ...]
) -> Iterator[Site]:
    """A list that is written as one string: `"rm dd mkfs".split()`."""
    strings = [
        inner
        for inner in flow.nodes
        if inner.type in ("string", "template_string") and span(node).holds(span(inner))
    ][:1]
    ways = flow.reach_of_name(target)
    for string in strings:
        call = next((call for place in (string, *uses) if (call := _splits(place))), None)
        if not call or not (ways or words.names_rules(scopes[-1])):
            continue
        argument = text(call.arguments[0])[1:-1] if call.arguments else None
        by_line = call.name == "splitlines" or argument == "\\n"
        if by_line or argument in (None, " ", ","):
            region = Span(string.children[0].end_byte, string.children[-1].start_byte)
            source = b" " * flow.root.start_byte + (flow.root.text or b"")
            separator = NEWLINE if by_line else argument.encode() if argument else rb"\s+"
            yield from piece_sites(
                source, region, separator, Place(scopes, words.direction_of(scopes[-1], ways))
            )
