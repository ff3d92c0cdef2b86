"""YAML."""

import re
from contextlib import suppress
from typing import Any

import yaml
from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.data.document import survey_documents
from rulerent.syntax.site import Edit, Holder, Survey
from rulerent.syntax.trees import children, extent, parse, span, text, walk
from rulerent.syntax.values import Item, Value, comma_separated

LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ALIAS = re.compile(rb"(?<![^\s\[{,:])[*&][\w-]")
_ANCHOR = re.compile(rb"(?<![^\s\[{,:?])&")


def survey(source: bytes, eager: bool) -> Survey:
    return survey_documents(documents(source), eager)


def documents(source: bytes) -> list[Value]:
    nodes = [node for document in children(parse("yaml", source)) for node in children(document)]
    return [_value(node) for node in nodes if node.type.endswith("_node")]


def check(source: bytes) -> None:
    try:
        if LOADER is yaml.BaseLoader or _ALIAS.search(source):
            list(yaml.compose_all(source, LOADER))
        else:
            # Composing adds only the check of anchors and aliases, and takes most of the time.
            LOADER(source).raw_parse()
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split()).replace('in "<byte string>", ', "at ")) from error


def _value(node: Node) -> Value:
    if node.type in ("block_node", "flow_node", "block_sequence_item"):
        content = [child for child in children(node) if child.type not in ("anchor", "tag")]
        return _value(content[0]) if content else Value("atom", span(node))
    if node.type in ("flow_sequence", "flow_mapping"):
        return comma_separated("list" if node.type == "flow_sequence" else "map", node, children(node), _part)
    if node.type in ("block_sequence", "block_mapping"):
        return _block(node)
    if node.type in ("alias", "plain_scalar"):
        is_string = node.type == "plain_scalar" and node.named_children[0].type == "string_scalar"
        return Value("text" if is_string else "atom", extent(node), text(node))
    content_text = text(node)
    with suppress(yaml.YAMLError):
        content_text = str(yaml.load(content_text, LOADER)).rstrip("\n")
    return Value("text", span(node), content_text)


def _block(node: Node) -> Value:
    is_list = node.type == "block_sequence"
    parts = [(part, *_part(part)) for part in children(node)]
    # Each ends where its value does. To look for that end again at each level is slow in a long file.
    spans = [Span(part.start_byte, value.span.end) for part, _, value in parts]
    holder = Holder(spans, [None] * len(parts), when_empty=(_emptied(node, is_list),))
    items = []
    for index, (part, key, value) in enumerate(parts):
        # Deleting an anchor would break the aliases of it.
        anchored = _ANCHOR.search(part.text or b"") and any(inner.type == "anchor" for inner in walk(part))
        items.append(Item(spans[index], value, key, None if anchored else (holder, index)))
    whole = Span(node.start_byte, spans[-1].end) if spans else span(node)
    return Value("list" if is_list else "map", whole, items=items)


def _emptied(node: Node, is_list: bool) -> Edit:
    """A block with nothing left in it reads as null, so its key gets `[]` or `{}`."""
    empty = "[]" if is_list else "{}"
    current: Node | None = node
    while current and current.type != "document":
        before = current.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        if before and not re.match("---", text(before)):
            return Edit(before.end_byte, before.end_byte, f" {empty}")
        current = current.parent
    return Edit(node.start_byte, node.start_byte, f"{empty}\n")


def _part(node: Node) -> tuple[Value | None, Value]:
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    if key is None:
        return None, _value(node)
    return _value(key), _value(value) if value else Value("atom", span(node))
