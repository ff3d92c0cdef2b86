"""Rules that a named string holds: one pattern, or a list that the program splits."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.code.usage import call_around
from rulerent.syntax.entries import Place
from rulerent.syntax.lines import NEWLINE, piece_sites
from rulerent.syntax.site import Site
from rulerent.syntax.trees import ancestors, children, span, text, walk
from rulerent.syntax.values import Value

_REGEX_FUNCTIONS = words.word_set("search match fullmatch findall finditer compile RegExp test fnmatch")
_KEEPS_RECEIVER = words.word_set("split splitlines strip trim filter map")
_KEEPS_ARGUMENT = words.word_set("set frozenset tuple list Set dedent sorted")
_JOINS = words.word_set("binary_operator binary_expression interpolation template_substitution")
_UNTELLING_NAMES = words.word_set("pattern regex regexp re rx")


def constant_sites(
    flow: Flow, frontend: Frontend, target: Node, written: Node, eager: bool
) -> Iterator[Site]:
    name, value = nodes.last_name(target), frontend.value(written)
    if not name or words.names_plumbing(name) or not (value.is_string or value.kind == "call"):
        return
    uses = flow.uses(target)
    scopes = (*flow.scopes_of(target), name)
    if value.kind == "call" or "\n" in value.text.strip():
        yield from _split_string(flow, written, target, uses, scopes)
    if not value.is_string or not value.text or any(map(_splits, uses)):
        return
    if re.search(r"(?<!\\[pPuN])\{[A-Za-z_]", value.text) and not words.has_words(value.text):
        return
    ways = flow.reach_of_name(target)
    is_phrase = not words.looks_like_prose(value.text) and not words.is_vocabulary(value.text)
    named = words.names_rules(name)
    is_pattern = value.is_regex or any(map(_is_pattern_argument, uses)) or (named and is_phrase and ways)
    if eager or (is_pattern and (ways or not uses or named) and not _is_fragment(frontend, value, uses)):
        yield Site(
            Span(target.start_byte, span(written).end),
            "constant",
            _own_name(flow, frontend, target),
            scopes,
            (value.text,),
            words.direction_of(name, ways),
            disable=(value.disabled,),
        )


def _own_name(flow: Flow, frontend: Frontend, target: Node) -> str | None:
    """`pattern` names no rule, but the class around it does."""
    name, owner = nodes.last_name(target), flow.enclosing_class(target)
    if name.lower() not in _UNTELLING_NAMES or (name.isupper() and not owner):
        return name
    if owner is None:
        return None
    for key, written in filter(None, map(nodes.as_binding, walk(owner))):
        if text(key).lower() in ("id", "name", "rule_id") and (value := frontend.value(written)).is_string:
            return value.text
    return nodes.function_name(owner)


def _is_fragment(frontend: Frontend, value: Value, uses: list[Node]) -> bool:
    """A piece of other patterns, as in `START + "sudo"`. Taking it out would take them out."""
    wholes = [_joined_into(use) for use in uses]
    if not words.has_words(value.text):
        return any(wholes)
    values = [frontend.value(whole) for whole in wholes if whole]
    return bool(uses) and sum(one.is_string and words.has_words(one.text) for one in values) == len(uses)


def _joined_into(use: Node) -> Node | None:
    whole = None
    for outer in ancestors(use):
        is_join = outer.type in _JOINS and text(nodes.field(outer, "operator")) in ("", "+")
        if is_join or (whole and outer.type in ("string", "template_string", "concatenated_string")):
            whole = outer
        elif nodes.last_name(outer) not in ("source", "pattern"):
            break
    return whole


def _is_pattern_argument(use: Node) -> bool:
    call = call_around(use)
    if not call or call.name not in _REGEX_FUNCTIONS or not call.arguments:
        return False
    if call.name == "fnmatch":
        return call.arguments[-1] == use
    return call.arguments[0] == use and (text(call.receiver) in ("re", "regex") or call.name == "RegExp")


def _splits(node: Node) -> nodes.Call | None:
    """The `.split()` or `.splitlines()` that a string goes to, perhaps by way of `.strip()`."""
    call = call_around(node)
    if not call or not node.parent or not node.parent.parent:
        return None
    if call.name in ("strip", "trim", "dedent"):
        return _splits(node.parent.parent)
    return call if call.receiver == node and call.name in ("split", "splitlines") else None


def _literal_behind(node: Node) -> Node | None:
    """The string in `set("rm dd".split())`. The one in `data.get("command")` is not the value."""
    node = nodes.unwrap(node)
    if call := nodes.as_call(node):
        if call.name in _KEEPS_ARGUMENT and call.arguments:
            return _literal_behind(call.arguments[0])
        return _literal_behind(call.receiver) if call.receiver and call.name in _KEEPS_RECEIVER else None
    is_plain = not any(part.type in _JOINS for part in children(node))
    return node if node.type in ("string", "template_string") and is_plain else None


def _split_string(
    flow: Flow, written: Node, target: Node, uses: list[Node], scopes: tuple[str, ...]
) -> Iterator[Site]:
    """A list that is written as one string: `"rm dd mkfs".split()`."""
    string = _literal_behind(written)
    call = next(filter(None, map(_splits, (string, *uses))), None) if string else None
    if not string or not call or not ((ways := flow.reach_of_name(target)) or words.names_rules(scopes[-1])):
        return
    argument = text(call.arguments[0])[1:-1] if call.arguments else None
    by_line = call.name == "splitlines" or argument == "\\n"
    if by_line or argument in (None, " ", ","):
        region = Span(string.children[0].end_byte, string.children[-1].start_byte)
        source = b" " * flow.root.start_byte + (flow.root.text or b"")
        separator = NEWLINE if by_line else (argument or r"\s+").encode()
        yield from piece_sites(source, region, separator, Place(scopes, words.direction_of(scopes[-1], ways)))
