"""What an expression does with a collection."""

from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax.code import logic, nodes
from rulerent.syntax.code.nodes import field
from rulerent.syntax.trees import children, text
from rulerent.syntax.words import word_set

_SEARCHES = word_set(
    "startswith endswith some every includes has find findIndex indexOf intersection isdisjoint"
)
_MEMBERSHIP = _SEARCHES | word_set("filter forEach items keys values entries issubset join map")


class Addition(NamedTuple):
    target: Node
    added: Node


def as_addition(node: Node) -> Addition | None:
    """`found.append(x)`, `found.extend([x])` or `found += [x]`."""
    call = nodes.as_call(node)
    if call and call.receiver and call.arguments:
        is_literal = call.name == "extend" and call.arguments[0].type in nodes.COLLECTIONS
        adds = is_literal or call.name in ("append", "push", "add")
        return Addition(call.receiver, call.arguments[0]) if adds else None
    if node.type.startswith("augmented_assignment"):
        target, added = field(node, "left"), field(node, "right")
        return Addition(target, added) if target and added and added.type in nodes.COLLECTIONS else None
    return None


def call_around(node: Node) -> nodes.Call | None:
    """The call of which `node` is an argument or the receiver."""
    outer = node.parent and node.parent.parent
    call = nodes.as_call(outer) if outer else None
    return call if call and (node == call.receiver or node in call.arguments) else None


def _for_all(collection: Node) -> Node | None:
    """The test that every member must pass, in `all(...)` and `.every(...)`."""
    clause = collection.parent
    if clause and clause.type == "for_in_clause" and (comprehension := clause.parent):
        call = (comprehension.parent and nodes.as_call(comprehension.parent)) or call_around(comprehension)
        return field(comprehension, "body") if call and call.name == "all" else None
    call = call_around(collection) if clause and clause.type in nodes.MEMBERS else None
    return field(call.arguments[0], "body") if call and call.name == "every" and call.arguments else None


def holds_when_absent(collection: Node) -> bool:
    test = _for_all(collection)
    return test is not None and all(negated != logic.is_negative(term) for term, negated in logic.terms(test))


def is_conjunctive(collection: Node) -> bool:
    """All its members must match, so that it is one rule, which the loss of a member widens."""
    return _for_all(collection) is not None and not holds_when_absent(collection)


def is_searched(use: Node) -> bool:
    """Whether its members are looked for in something, or something among them."""
    parent = use.parent
    if parent is None:
        return False
    if comparison := nodes.as_comparison(parent):
        return comparison.operator in ("in", "not in") and comparison.right == use
    if parent.type == "for_in_clause" or nodes.as_loop(parent):
        return use == field(parent, "right")
    call = call_around(use)
    return bool(call and (call.name in _SEARCHES or (call.name == "join" and "|" in text(parent.parent))))


def is_tested_inline(node: Node) -> bool:
    while node.parent and nodes.unwrap(node.parent) != node.parent:
        node = node.parent
    if node.parent and node.parent.type == "binary_operator":
        return True
    call = call_around(node)
    return is_searched(node) or bool(call and call.name in _MEMBERSHIP | {"Set", "frozenset", "set"})


def subjects(use: Node) -> list[Node]:
    """What a collection is asked about: `x` in `x in [...]` and `[...].includes(x)`."""
    if use.parent and (comparison := nodes.as_comparison(use.parent)):
        return [comparison.left]
    call = call_around(use)
    return call.arguments if call and call.name in ("includes", "has", "indexOf") else []


def is_lookup(use: Node) -> bool:
    parent = use.parent
    if parent and parent.type in nodes.MEMBERS and field(parent, "object") == use:
        return nodes.last_name(parent) not in _MEMBERSHIP | {"get", "append", "push", "add", "extend"}
    return _index(use) is not None and children(parent)[-1].type == "string"


def is_indexed(use: Node) -> bool:
    call = call_around(use)
    return _index(use) is not None or is_lookup(use) or bool(call and call.name in ("zip", "enumerate"))


def _index(use: Node) -> Node | None:
    parts = children(use.parent) if use.parent and use.parent.type in nodes.SUBSCRIPTS else []
    return parts[-1] if parts and parts[0] == use else None
