"""Rules that a program keeps as data, and the variables that hold them."""

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax.code import nodes, usage
from rulerent.syntax.code.constants import constant_sites
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.code.literals import collection_sites, is_collection, target_of
from rulerent.syntax.code.registered import Registration, as_registration, registered_sites
from rulerent.syntax.site import Site
from rulerent.syntax.trees import walk


def table_sites(flow: Flow, frontend: Frontend, eager: bool) -> tuple[list[Site], set[str]]:
    """The sites, and the variables that hold them."""
    sites: list[Site] = []
    registrations: list[Registration] = []
    tables: list[Node] = []
    covered = 0
    for node in flow.nodes:
        if node.start_byte < covered:
            continue
        found: list[Site] = []
        if is_collection(node):
            target = target_of(node)
            found = collection_sites(flow, node, frontend.value(node), target, eager)
            tables += [target or node] if found else []
            covered = node.end_byte
        elif binding := nodes.as_binding(node):
            found = list(constant_sites(flow, frontend, *binding, eager))
            tables += [binding[0]] if found else []
        elif registration := as_registration(flow, node, frontend):
            registrations.append(registration)
            tables += [registration.table] if registration.table else []
            covered = node.end_byte
        sites += found
        covered = max([covered, *(site.span.end for site in found)])
    return sites + registered_sites(flow, registrations), _holders(flow, tables)


def _holders(flow: Flow, tables: list[Node]) -> set[str]:
    holders = {flow.variable(table) for table in tables} - {""}
    loops = [loop for node in flow.nodes if (loop := nodes.as_loop(node) or _as_callback(node))]
    holders |= {
        flow.variable(name)
        for target, looped in loops
        if flow.mentions([looped], holders) or looped in tables
        if not _is_rewritten(flow, looped, holders) and not _is_input_split(looped)
        for name in nodes.bound_names(target)
    }
    # What is built from a holder holds rules too: `ALL = DENY + ASK`, `found = DANGER.search(command)`.
    bindings = [binding for node in flow.nodes if (binding := nodes.as_binding(node))]
    while more := {
        name
        for target, value in bindings
        if (name := flow.variable(target))
        and name not in holders
        and value.type not in nodes.FUNCTIONS
        and flow.mentions([value], holders)
        and not _is_rewritten(flow, value, holders)
    }:
        holders |= more
    return holders


def _as_callback(node: Node) -> tuple[Node, Node] | None:
    """The parameters and the collection in `RULES.forEach((rule) => ...)`."""
    call = usage.call_around(node) if node.type in nodes.FUNCTIONS else None
    parameters = nodes.field(node, "parameters", "parameter")
    return (parameters, call.receiver) if call and call.receiver and parameters else None


def _is_input_split(looped: Node) -> bool:
    """`SEPARATORS.split(command)` gives parts of the input, not rules."""
    call = nodes.as_call(looped)
    return bool(call and call.name == "split" and call.arguments)


def _is_rewritten(flow: Flow, value: Node, holders: set[str]) -> bool:
    """`command = QUOTES.sub("", command)` gives the input again, not a rule's result."""
    names = (node for node in walk(value) if node.type in nodes.NAMES)
    return any(flow.variable(name) in holders and flow.reach(name) == {Direction.REWRITE} for name in names)
