"""All the rules of one script."""

from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.blocks import Blocks
from rulerent.syntax.shell.branches import Branches
from rulerent.syntax.shell.script import Script
from rulerent.syntax.shell.tables import table_sites
from rulerent.syntax.site import Site, Survey
from rulerent.syntax.trees import span, walk


def survey(source: bytes, eager: bool) -> Survey:
    script = Script(source)
    tables, variables = table_sites(script, eager)
    sites = tables
    # The first round shows which functions hold rules. The second can then tell a rule from a call of them.
    for _ in range(2):
        sites = (
            tables
            + Branches(script, Blocks(script, tables, _holders(script, sites, variables)), eager).sites()
        )
    return Survey(sites)


def _holders(script: Script, sites: list[Site], variables: set[str]) -> set[str]:
    mentioned = {
        name: {used for node in walk(function) for used in nodes.names_used(node)}
        for name, function in script.functions.items()
    }
    found = variables | {
        name
        for name, function in script.functions.items()
        if any(span(function).holds(site.span) for site in sites)
    }
    while more := {name for name in script.functions if name not in found and mentioned[name] & found}:
        found |= more
    return found
