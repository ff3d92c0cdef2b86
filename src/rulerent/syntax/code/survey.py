"""All the rules and exception handlers of one program."""

from collections.abc import Iterator

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.blocks import Blocks
from rulerent.syntax.code.branches import Branches
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.code.tables import table_sites
from rulerent.syntax.site import Handler, Site, Survey
from rulerent.syntax.trees import ancestors, span, walk


def survey_program(root: Node, frontend: Frontend, eager: bool) -> Survey:
    flow = Flow(root)
    tables, variables = table_sites(flow, frontend, eager)
    sites = tables
    # The first round shows which functions hold rules. The second can then tell a rule from a call of them.
    for _ in range(2):
        holders = flow.functions_reaching([site.span for site in sites], variables)
        sites = tables + Branches(flow, frontend, Blocks(flow, tables, holders), eager).sites()
    return Survey(sites, list(_handlers(flow, frontend, sites, variables)))


def _handlers(flow: Flow, frontend: Frontend, sites: list[Site], variables: set[str]) -> Iterator[Handler]:
    effects = ((node, flow.effects.of(node)) for node in flow.nodes)
    decisions = [span(node) for node, effect in effects if effect and effect.named and effect.direction.flags]
    places = [*decisions, *(site.span for site in sites)]
    deciders = flow.functions_reaching(places, variables)
    for node in flow.nodes:
        for catch in frontend.catches(node):
            if any(words.names_logging(scope) for scope in flow.scopes_of(node)):
                continue
            decides = any(span(catch.guarded).holds(place) for place in places) or flow.mentions(
                [catch.guarded], deciders
            )
            recovers = any(nodes.as_binding(inner) for inner in walk(catch.body)) or (
                flow.mentions([catch.body], deciders - {""})
                and not any((effect := flow.effects.of(inner)) and effect.named for inner in walk(catch.body))
            )
            # Some hooks flag by raising, and then the handler is their way of saying so.
            flags = any(span(catch.body).holds(place) for place in decisions)
            recovers |= flags and any(
                one.type in ("raise_statement", "throw_statement") for one in flow.nodes
            )
            in_loop = any(outer.type in nodes.LOOPS for outer in ancestors(node))
            yield Handler(catch.watch, guards_decision=decides and not recovers and not in_loop)
