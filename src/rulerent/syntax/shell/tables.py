"""Rules that a script keeps as data."""

from tree_sitter import Node

from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.arguments import argument_sites
from rulerent.syntax.shell.arrays import element_sites
from rulerent.syntax.shell.script import Script
from rulerent.syntax.shell.strings import heredoc_sites, string_sites
from rulerent.syntax.shell.variables import Variables
from rulerent.syntax.site import Site
from rulerent.syntax.trees import ancestors, children, text


def table_sites(script: Script, eager: bool) -> tuple[list[Site], set[str]]:
    """The sites, and the names of the variables that hold them."""
    variables = Variables(script)
    sites: list[Site] = []
    holders: set[str] = set()
    for node in script.nodes:
        names, found = _table(variables, node, eager)
        sites += found
        holders.update(names if found else ())
    while more := {name for holder in holders for name in variables.fed_from(holder)} - holders:
        holders |= more
    return sites, holders


def _table(variables: Variables, node: Node, eager: bool) -> tuple[list[str], list[Site]]:
    if node.type == "variable_assignment" and (value := node.child_by_field_name("value")):
        name = text(node.child_by_field_name("name"))
        if value.type == "array":
            return [name], element_sites(variables, node, name, children(value), eager)
        return [name], string_sites(variables, node, name, value, eager)
    if name := nodes.default_set_by(node):
        return [name], string_sites(variables, node, name, nodes.arguments(node)[0], eager)
    if node.type == "for_statement":
        name = text(node.child_by_field_name("variable"))
        if variables.script.reach_of_name(name):
            return [name], element_sites(variables, node, name, node.children_by_field_name("value"), eager)
    elif node.type == "heredoc_body" and all(
        outer.type != "variable_assignment" for outer in ancestors(node)
    ):
        names = variables.filled_by(node)
        tested = [name for name in names if "pattern" in variables.roles(name)] or names
        return names, heredoc_sites(variables, node, tested[-1], eager) if tested else []
    elif nodes.command_name(node) in variables.script.functions:
        return [], argument_sites(variables, node)
    return [], []
