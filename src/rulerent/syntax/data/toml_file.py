"""TOML. Its tables lie flat in the file, so the nesting is put together from their headers."""

import tomllib
from contextlib import suppress

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.data.document import survey_documents
from rulerent.syntax.site import Edit, Holder, Survey
from rulerent.syntax.trees import children, parse, span, text
from rulerent.syntax.values import Item, Value, comma_separated


def survey(source: bytes, eager: bool) -> Survey:
    return survey_documents(documents(source), eager)


def documents(source: bytes) -> list[Value]:
    tree = parse("toml", source)
    root = Value("map", span(tree))
    _add_pairs(root, tree)
    previous: list[Item] = []
    for table in children(tree):
        if table.type not in ("table", "table_array_element"):
            continue
        path = _open(root, table)
        _add_pairs(path[-1].value, table)
        for item in path[:-1]:
            if item in previous and item.member:
                # A sub-table that follows its parent goes with it.
                holder, index = item.member
                item.span = holder.items[index] = Span(item.span.start, span(table).end)
            elif item.member:
                # Deleting the parent would hand a sub-table that stands apart to another entry.
                item.member = None
        previous = path
    return [root]


def check(source: bytes) -> None:
    tomllib.loads(source.decode())


def _open(root: Value, table: Node) -> list[Item]:
    """The chain of entries that a header names, ending in the table itself."""
    keys = _keys(children(table)[0])
    is_element = table.type == "table_array_element"
    path: list[Item] = []
    parent = root
    for key in keys:
        is_last = key is keys[-1]
        item = next((item for item in parent.items if item.key and item.key.text == key.text), None)
        if item is None:
            item = Item(span(table), Value("list" if is_last and is_element else "map", span(table)), key)
            if is_last and not is_element:
                _join(parent, item, ())
            else:
                parent.items.append(item)
        if is_last and is_element:
            empty = (Edit(0, 0, f"{text(children(table)[0])} = []\n"),) if len(keys) == 1 else ()
            _join(item.value, Item(span(table), Value("map", span(table))), empty)
        if item.value.kind == "list" and item.value.items:
            item = item.value.items[-1]
        path.append(item)
        parent = item.value
    return path


def _join(parent: Value, item: Item, when_empty: tuple[Edit, ...]) -> None:
    holders = (sibling.member[0] for sibling in parent.items if sibling.member)
    holder = next(holders, None) or Holder([], [], when_empty=when_empty)
    item.member = (holder, len(holder.items))
    holder.items.append(item.span)
    holder.separators.append(None)
    parent.items.append(item)


def _add_pairs(parent: Value, table: Node) -> None:
    for pair in children(table):
        if pair.type == "pair":
            key, value = _part(pair)
            _join(parent, Item(span(pair), value, key), ())


def _keys(node: Node) -> list[Value]:
    if node.type == "dotted_key":
        return [key for child in children(node) for key in _keys(child)]
    return [Value("text", span(node), _string(node) if node.type == "quoted_key" else text(node))]


def _value(node: Node) -> Value:
    if node.type == "array":
        return comma_separated("list", node, children(node), _part)
    if node.type == "inline_table":
        return comma_separated("map", node, children(node), _part, Holder([], [], trailing_separator=False))
    if node.type == "string":
        return Value("text", span(node), _string(node))
    return Value("atom", span(node), text(node))


def _part(node: Node) -> tuple[Value | None, Value]:
    if node.type != "pair":
        return None, _value(node)
    key, *_, value = children(node)
    return _keys(key)[-1], _value(value)


def _string(node: Node) -> str:
    with suppress(ValueError):
        return str(tomllib.loads(f"x = {text(node)}")["x"])
    return text(node)
