"""Rules that a statement hands over: `RULES.append(...)`, `check(r"...", "why")`."""

from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import nodes, usage
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.entries import Place, sibling_sites
from rulerent.syntax.site import Site
from rulerent.syntax.trees import span
from rulerent.syntax.values import Item


class Registration(NamedTuple):
    node: Node
    item: Item
    owner: str
    """The name of the table or of the helper."""
    table: Node | None = None


def as_registration(flow: Flow, node: Node, frontend: Frontend) -> Registration | None:
    call = nodes.as_call(node)
    if not call or not node.parent or node.parent.type != "expression_statement":
        return None
    if not call.arguments or words.names_logging(call.name) or call.name == "extend":
        return None
    item = Item(span(node), frontend.value(node))
    leaves = [leaf for _, leaf in item.value.leaves()]
    has_regex = any(leaf.is_regex for leaf in leaves)
    addition = usage.as_addition(node)
    if addition is None:
        return Registration(node, item, call.name) if has_regex and call.name in flow.functions else None
    owner = nodes.last_name(addition.target)
    if words.names_findings(owner) or not any(leaf.is_string for leaf in leaves):
        return None
    is_known = node.parent.parent == flow.root or (
        words.names_rules(owner)
        and any(map(usage.is_searched, flow.uses(addition.target)))
        and not any(words.looks_like_prose(leaf.text) for leaf in leaves)
    )
    is_rule = has_regex or (is_known and flow.is_decisive(addition.target))
    return Registration(node, item, owner, addition.target) if is_rule else None


def registered_sites(flow: Flow, registrations: list[Registration]) -> list[Site]:
    by_owner: dict[tuple[str, ...], list[Registration]] = defaultdict(list)
    for one in registrations:
        by_owner[(*flow.scopes_of(one.node), one.owner)].append(one)
    sites = []
    for scopes, siblings in by_owner.items():
        table = siblings[0].table
        direction = words.direction_of(scopes[-1], flow.reach_of_name(table) if table else set())
        sites += sibling_sites([one.item for one in siblings], Place(scopes, direction))
    return [site for site in sites if site.disable]
