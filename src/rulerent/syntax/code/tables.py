"""Rules that a program keeps as data: the members of its collections, and what it hands to helpers."""

from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.constants import constant_sites
from rulerent.syntax.code.dialect import Dialect
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.nodes import field
from rulerent.syntax.entries import Place, entry_sites, sibling_sites
from rulerent.syntax.fields import is_record
from rulerent.syntax.site import Site
from rulerent.syntax.trees import ancestors, children, span, text
from rulerent.syntax.values import Item, Value

_COLLECTIONS = frozenset({"list", "tuple", "set", "dictionary", "array", "object"})
_BUILDERS = frozenset(
    [
        "frozenset",
        "set",
        "tuple",
        "list",
        "dict",
        "sorted",
        "Set",
        "Map",
        "freeze",
        "join",
        "compile",
        "RegExp",
        "map",
        "concat",
        "OrderedDict",
        "MappingProxyType",
        "extend",
    ]
)
_MEMBERSHIP = frozenset(
    [
        "startswith",
        "endswith",
        "some",
        "every",
        "includes",
        "has",
        "find",
        "findIndex",
        "filter",
        "forEach",
        "indexOf",
        "items",
        "keys",
        "values",
        "entries",
        "intersection",
        "isdisjoint",
        "issubset",
        "join",
        "map",
    ]
)


def table_sites(flow: Flow, dialect: Dialect, eager: bool) -> tuple[list[Site], set[str]]:
    """The sites, and the names of the variables that hold them."""
    sites: list[Site] = []
    holders: set[str] = set()
    covered = 0
    for node in flow.nodes:
        if node.start_byte < covered:
            continue
        target = _target(node)
        if node.type in _COLLECTIONS:
            found = _collection(flow, node, dialect.value(node), target, eager)
            covered = node.end_byte
        elif binding := nodes.as_binding(node):
            target = binding[0]
            found = list(constant_sites(flow, node, target, dialect.value(binding[1]), eager))
        else:
            found = list(_registered(flow, node, dialect))
        if found:
            covered = max(covered, found[-1].span.end)
            sites += found
            holders |= {nodes.last_name(target)} - {""}
    # What is built from a holder holds rules too: `ALL = DENY + ASK`, `found = DANGER.search(command)`.
    bindings = [binding for node in flow.nodes if (binding := nodes.as_binding(node))]
    while more := {
        name
        for target, value in bindings
        if (name := nodes.last_name(target))
        and name not in holders
        and value.type not in nodes.FUNCTIONS
        and flow.mentions([value], holders)
        and not _is_rewritten(flow, value, holders)
    }:
        holders |= more
    return sites, holders


def _is_rewritten(flow: Flow, value: Node, holders: set[str]) -> bool:
    """`command = QUOTES.sub("", command)` gives the input again, not a rule's result."""
    return any(
        flow.reach(node) == {Direction.REWRITE}
        for node in flow.nodes
        if text(node) in holders and span(value).holds(span(node)) and node.type in nodes.NAMES
    )


def _target(node: Node) -> Node | None:
    """The variable that a collection ends up in, also by way of `frozenset(...)`, `+` and the like."""
    if node.type not in _COLLECTIONS:
        return None
    for outer in ancestors(node):
        if binding := nodes.as_binding(outer):
            return binding[0] if nodes.last_name(binding[0]) and span(binding[1]).holds(span(node)) else None
        if outer.type.startswith("augmented_assignment"):
            return field(outer, "left")
        call = nodes.as_call(outer)
        if call and call.name == "extend":
            return call.receiver
        if (
            (call and call.name not in _BUILDERS)
            or nodes.as_comparison(outer)
            or outer.type.endswith("statement")
        ):
            return None
    return None


def _collection(flow: Flow, node: Node, value: Value, target: Node | None, eager: bool) -> list[Site]:
    name = nodes.last_name(target)
    if name == "exports":
        name = ""
    uses = flow.uses(target) if target and name else []
    ways = (
        flow.reach_of_name(target)
        if target and name
        else flow.reach(node)
        if _is_tested_inline(node)
        else set()
    )
    exported = (
        not uses and nodes.enclosing_function(node) is None and (target is not None or _is_exported(node))
    )
    has_regex = any(leaf.is_regex for _, leaf in value.leaves())
    nested = (
        value.kind == "map"
        and any(item.value.items for item in value.items)
        and nodes.enclosing_function(node) is None
    )
    returned = node.parent is not None and node.parent.type == "return_statement"
    named = words.names_rules(name) or (
        returned
        and any(words.names_rules(scope) and scope[-1] == "s" for scope in nodes.scopes_of(node)[-1:])
    )
    if not (eager or ways or exported or named or nested or has_regex):
        return []
    place = Place(
        (*nodes.scopes_of(node), *([name] if name else [])),
        words.direction_of(name, ways),
        tested=bool(ways) and not any(_is_lookup(use) for use in uses),
        uniform=words.agreed(ways) is not Direction.UNCLEAR,
        positional=any(_is_indexed(use) for use in uses),
        eager=eager or (not name and _decides_directly(flow, node, value)),
    )
    is_whole = value.kind == "map" or (value.kind == "tuple" and place.positional)
    if is_whole and is_record(value) and name and (has_regex or named):
        [site] = sibling_sites([Item(value.span, value)], place)
        site.name = site.name or name
        return [site] if site.disable else []
    if not name and any(
        words.names_bookkeeping(nodes.last_name(subject)) or "env" in text(subject)
        for subject in _subjects(node)
    ):
        return []
    return [site for site in entry_sites(value, place) if site.member or site.disable]


def _is_exported(node: Node) -> bool:
    return any(outer.type == "export_statement" for outer in ancestors(node))


def _is_tested_inline(node: Node) -> bool:
    while node.parent and nodes.unwrap(node.parent) != node.parent:
        node = node.parent
    parent = node.parent
    if parent is None:
        return False
    if (comparison := nodes.as_comparison(parent)) or parent.type == "binary_operator":
        return not comparison or comparison.operator in ("in", "not in")
    if parent.type in ("for_statement", "for_in_statement", "for_in_clause"):
        return node == field(parent, "right")
    call = parent.parent and nodes.as_call(parent.parent)
    return bool(call and (call.name in _MEMBERSHIP or call.name in ("Set", "frozenset", "set")))


def _subjects(node: Node) -> list[Node]:
    """What an inline collection is asked about: `x` in `x in [...]` and `[...].includes(x)`."""
    if node.parent and (comparison := nodes.as_comparison(node.parent)):
        return [comparison.left]
    call = node.parent and node.parent.parent and nodes.as_call(node.parent.parent)
    return call.arguments if call and call.name in ("includes", "has", "indexOf") else []


def _decides_directly(flow: Flow, node: Node, value: Value) -> bool:
    """`if tool in ("WebFetch", "WebSearch"): deny()`, where the same test around other rules is routing."""
    branch = next(
        (outer for outer in ancestors(node) if outer.type.endswith(("statement", "elif_clause"))), None
    )
    condition = field(branch, "condition") if branch else None
    if not branch or not condition or not all(words.is_weak(leaf.text) for _, leaf in value.leaves()):
        return False
    (term, negated), *others = nodes.terms(condition)
    comparison = nodes.as_comparison(term)
    if others or negated or (comparison and comparison.is_negative):
        return False
    body = field(branch, "consequence")
    effects = [flow.effect(statement) for statement in ([body, *children(body)] if body else [])]
    return any(effect and effect.named and effect.direction.flags for effect in effects)


def _is_lookup(use: Node) -> bool:
    parent = use.parent
    if parent and parent.type in nodes.MEMBERS and field(parent, "object") == use:
        return nodes.last_name(parent) not in _MEMBERSHIP | {"get"}
    return bool(
        parent
        and parent.type in nodes.SUBSCRIPTS
        and children(parent)[0] == use
        and children(parent)[-1].type == "string"
    )


def _is_indexed(use: Node) -> bool:
    parent = use.parent
    if parent and parent.type in nodes.SUBSCRIPTS and children(parent)[0] == use:
        return True
    call = parent and parent.parent and nodes.as_call(parent.parent)
    return _is_lookup(use) or bool(call and call.name in ("zip", "enumerate"))


def _registered(flow: Flow, node: Node, dialect: Dialect) -> Iterator[Site]:
    """A rule that a statement hands over: `RULES.append(...)`, `check(r"...", "why")`."""
    call = nodes.as_call(node) if node.parent and node.parent.type == "expression_statement" else None
    if not call or not call.arguments or words.names_logging(call.name):
        return
    value = dialect.value(node)
    has_regex = any(leaf.is_regex for _, leaf in value.leaves())
    at_top = (
        nodes.enclosing_function(node) is None and node.parent is not None and node.parent.parent == flow.root
    )
    if (
        call.name in ("append", "push", "add")
        and call.receiver
        and (has_regex or (at_top and flow.reach_of_name(call.receiver)))
    ):
        owner, ways = nodes.last_name(call.receiver), flow.reach_of_name(call.receiver)
    elif call.name in flow.functions and has_regex:
        owner, ways = call.name, set()
    else:
        return
    [site] = sibling_sites(
        [Item(span(node), value)], Place((*nodes.scopes_of(node), owner), words.direction_of(owner, ways))
    )
    site.kin = f"{owner}:{site.kin.partition(':')[2]}"
    if site.disable:
        yield site
