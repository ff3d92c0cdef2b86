"""Rules that a line hands to a helper: `block_if 'rm -rf' "why"`."""

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.lines import field_direction
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.variables import Variables
from rulerent.syntax.site import NEVER, Edit, Site
from rulerent.syntax.traits import field_traits
from rulerent.syntax.trees import span, text


def argument_sites(variables: Variables, command: Node) -> list[Site]:
    script, helper = variables.script, nodes.command_name(command)
    is_tested = any(clause.condition.holds(span(command)) for clause in script.clauses)
    if is_tested or not variables.takes_patterns(helper):
        return []
    literal = [argument for argument in nodes.arguments(command) if nodes.has_own_text(text(argument))]
    for position, argument in enumerate(nodes.arguments(command), 1):
        uses = [use for use in script.uses[str(position)] if nodes.scopes_of(use) == (helper,)]
        roles = {role for use in uses for role in variables.roles_at(use)}
        roles |= {role for use in uses for name in variables.filled_by(use) for role in variables.roles(name)}
        if "pattern" not in roles or argument not in literal:
            continue
        others = [nodes.unquote(text(other)) for other in literal if other != argument]
        traits = field_traits(["", *others])
        by_name = None if traits else words.name_direction(helper)
        direction = field_direction(["", *others]) or by_name or Direction.UNCLEAR
        names = (other for other in others if words.looks_like_name(other) and not words.is_vocabulary(other))
        site = Site(
            span(command),
            "entry",
            name=next(names, None),
            scopes=(*nodes.scopes_of(command), helper),
            patterns=(nodes.unquote(text(argument)),),
            direction=direction,
            kin=f"{helper}:{direction}:{traits}",
            disable=(Edit(*span(argument), NEVER),),
        )
        return [site]
    return []
