"""Rules that are separate words: an array's elements, or a loop's list."""

import re
from typing import NamedTuple

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.fields import line_direction
from rulerent.syntax.lines import field_direction, has_names, never_like
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.variables import Variables
from rulerent.syntax.site import NEVER, Edit, Holder, Site
from rulerent.syntax.traits import field_traits
from rulerent.syntax.trees import children, span, text


class _Element(NamedTuple):
    name: str | None
    pattern: str
    fields: list[str]
    direction: Direction | None
    traits: tuple[str, ...]
    is_keyed: bool


def element_sites(
    variables: Variables, node: Node, name: str, elements: list[Node], eager: bool
) -> list[Site]:
    contents = [nodes.unquote(text(element)) for element in elements]
    if not eager and not _holds_rules(variables, node, name, contents):
        return []
    place = variables.place(node, name)
    # Deleting an element would shift the others, also against a second list that is read beside it.
    keeps_places = bool(variables.indexes(name)) or _has_parallel(variables, len(elements))
    holder = Holder([span(element) for element in elements], [None] * len(elements))
    named = variables.splits_on_bar and has_names(contents)
    stride, offset = _layout(variables, name, contents)
    read = {
        index: _read(variables, elements[index], named, contents[index - offset : index - offset + stride])
        for index in range(offset, len(elements), stride)
        if nodes.has_own_text(text(elements[index])) and "[@]" not in text(elements[index])
    }
    alike = len({one.traits for one in read.values()}) <= 1
    sites = []
    for index, one in read.items():
        direction = one.direction or (place.direction if alike else Direction.UNCLEAR)
        is_placed = keeps_places and not one.is_keyed
        never = f"[{NEVER}{index}]={NEVER}" if one.is_keyed else f"'{never_like(contents[index])}'"
        first, last = holder.items[index - offset], holder.items[index - offset + stride - 1]
        sites.append(
            Site(
                Span(first.start, last.end),
                "entry",
                name=one.name,
                scopes=place.scopes,
                patterns=(one.pattern, *(one.fields if 1 < len(one.fields) <= 3 else ())),
                direction=direction,
                kin=""
                if is_placed and direction is Direction.UNCLEAR
                else f"{node.start_byte}:{one.direction}:{one.traits}",
                member=None if is_placed else (holder, index),
                disable=(Edit(*holder.items[index], never),),
                dead=variables.why_dead(name, one.fields[0])
                if len(one.fields) == 1 and not one.is_keyed
                else None,
            )
        )
    return sites


def _read(variables: Variables, element: Node, named: bool, row: list[str]) -> _Element:
    """`row` is the element and those that go with it, such as its message."""
    content = nodes.unquote(text(element))
    direction, sign = line_direction(content)
    name, pattern = content.split("|", 1) if named else (None, content)
    beside = [other for other in (*row, name or "") if other != content]
    pair = re.match(r"(?s)\[(.+?)\]=(.*)", content) if text(element).startswith("[") else None
    if pair:
        key, value = pair.groups()
        is_code = words.decision_word(value) or field_traits([key, value])
        is_name = words.looks_like_name(key) and not words.looks_like_prose(value) and not is_code
        name, pattern = (key, value) if is_name or words.looks_like_regex(value) else (None, key)
        direction, beside = None, [value]
    separator = r"\t|:::?|\|\|\|" + (r"|\|" if variables.splits_on_bar else "")
    fields = [field for field in re.split(separator, pattern) if field]
    is_name = not (name and (words.decision_word(name) or words.is_severity(name)))
    others = [other for other in beside if other]
    return _Element(
        name if is_name else None,
        pattern,
        fields,
        direction or field_direction([*fields, *others]),
        (sign, *field_traits([*fields, *others])),
        bool(pair),
    )


def _layout(variables: Variables, name: str, contents: list[str]) -> tuple[int, int]:
    """A row's length and its pattern's place, in a flat list such as `(pattern why pattern why)`."""
    steps = [int(step) for index in variables.indexes(name) for step in re.findall(r"\+ *(\d)\b", index)]
    stride = max(steps, default=0) + 1
    if stride == 1 or len(contents) % stride:
        return 1, 0
    for use in variables.script.uses[name]:
        filled = variables.filled_by(use)
        if "pattern" in variables.roles_at(use) or any("pattern" in variables.roles(one) for one in filled):
            written = variables.script.text(Span(use.start_byte, use.end_byte + 40))
            if found := re.search(rf"{re.escape(name)}\[[^\]+@]*(?:\+ *(\d)[^\]]*)?\]", written):
                return stride, int(found[1] or 0)
    return stride, 0


def _has_parallel(variables: Variables, length: int) -> bool:
    return any(
        value.type == "array" and len(children(value)) == length and variables.indexes(other)
        for other, values in variables.script.assigned.items()
        for value in values
    )


def _holds_rules(variables: Variables, node: Node, name: str, contents: list[str]) -> bool:
    searched = variables.is_searched(name)
    if words.names_plumbing(name, searched):
        return False
    flags_operators = (
        searched and variables.place(node, name).direction.flags and all(map(words.is_punctuation, contents))
    )
    if words.is_routing(contents, name) and not flags_operators:
        return False
    is_added = "+=" in text(node).partition("(")[0] and node.parent and node.parent.type != "program"
    if is_added and not searched and not all(map(words.looks_like_regex, contents)):
        return False
    roles = variables.roles(name)
    likely = words.names_rules(name) or any(map(words.looks_like_regex, contents))
    used_elsewhere = not variables.script.uses[name]
    return searched or "passed" in roles or (likely and (bool(roles) or used_elsewhere))
