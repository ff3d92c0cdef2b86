"""JSON."""

import json
from contextlib import suppress

from tree_sitter import Node

from rulerent.syntax.data.document import survey_documents
from rulerent.syntax.site import Holder, Survey
from rulerent.syntax.trees import children, parse, span, text
from rulerent.syntax.values import Item, Value, comma_separated


def survey(source: bytes, eager: bool) -> Survey:
    return survey_documents(documents(source), eager)


def documents(source: bytes) -> list[Value]:
    return [_value(node) for node in children(parse("json", source))]


def check(source: bytes) -> None:
    json.loads(source)


def items_at(source: bytes, keys: tuple[str, ...]) -> list[Item]:
    """The members of the collection under these keys. Of two equal keys, the last counts."""
    items = [item for node in children(parse("json", source)) for item in _value(node).items]
    for key in keys:
        items = next((item.value.items for item in reversed(items) if item.key and item.key.text == key), [])
    return items


def _value(node: Node) -> Value:
    if node.type in ("array", "object"):
        holder = Holder([], [], trailing_separator=False)
        return comma_separated("list" if node.type == "array" else "map", node, children(node), _part, holder)
    if node.type == "string":
        with suppress(ValueError):
            return Value("text", span(node), json.loads(text(node)))
    return Value("atom", span(node), text(node))


def _part(node: Node) -> tuple[Value | None, Value]:
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    return (_value(key), _value(value)) if key and value else (None, _value(node))
