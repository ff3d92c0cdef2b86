"""Rules that are separate words: an array's elements, a loop's list, a helper's argument."""

import re

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.fields import line_direction
from rulerent.syntax.lines import field_direction, has_names, never_like
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.variables import Variables
from rulerent.syntax.site import NEVER, Edit, Holder, Site
from rulerent.syntax.trees import span, text


def element_sites(
    variables: Variables, node: Node, name: str, elements: list[Node], eager: bool
) -> list[Site]:
    contents = [nodes.unquote(text(element)) for element in elements]
    if not eager and not _holds_rules(variables, node, name, contents):
        return []
    place, indexed = variables.place(node, name), "indexed" in variables.roles(name)
    holder = Holder([span(element) for element in elements], [None] * len(elements))
    named = variables.splits_on_bar and has_names(contents)
    separator = r"\t|:::?|\|\|\|" + (r"|\|" if variables.splits_on_bar else "")
    sites = []
    for index, (element, content) in enumerate(zip(elements, contents, strict=True)):
        if not nodes.has_own_text(text(element)) or "[@]" in text(element):
            continue
        direction, sign = line_direction(content)
        own, pattern = content.split("|", 1) if named else (None, content)
        pair = re.match(r"(?s)\[(.+?)\]=(.*)", content) if text(element).startswith("[") else None
        if pair:
            key, value = pair.groups()
            is_name = words.looks_like_regex(value) or (
                words.looks_like_name(key) and not words.looks_like_prose(value)
            )
            own, pattern, direction = (
                (key, value, None) if is_name else (None, key, words.decision_word(value))
            )
        fields = [field for field in re.split(separator, pattern) if field]
        direction = direction or field_direction(fields)
        never = f"[{NEVER}{index}]={NEVER}" if pair else f"'{never_like(content)}'"
        sites.append(
            Site(
                span(element),
                "entry",
                name=None if own and words.decision_word(own) else own,
                scopes=place.scopes,
                patterns=(pattern, *(fields if 1 < len(fields) <= 3 else ())),
                direction=direction or (Direction.UNCLEAR if sign else place.direction),
                kin=f"{node.start_byte}:{direction}:{sign}",
                member=None if indexed and not pair else (holder, index),
                disable=(Edit(*span(element), never),),
                dead=variables.why_dead(name, pattern),
            )
        )
    return sites


def _holds_rules(variables: Variables, node: Node, name: str, contents: list[str]) -> bool:
    if words.names_plumbing(name) or words.is_routing(contents, name):
        return False
    collects_findings = "+=" in text(node).partition("(")[0] and node.parent and node.parent.type != "program"
    if collects_findings and not all(map(words.looks_like_regex, contents)):
        return False
    roles = variables.roles(name)
    likely = words.names_rules(name) or any(map(words.looks_like_regex, contents))
    used_elsewhere = not variables.script.uses[name]
    return bool(roles & {"pattern", "searched", "passed"} or (likely and (roles or used_elsewhere)))


def argument_sites(variables: Variables, command: Node) -> list[Site]:
    """A rule that a line hands to a helper: `block_if 'rm -rf' "why"`."""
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
        direction = field_direction(["", *others]) or words.name_direction(helper) or Direction.UNCLEAR
        names = (other for other in others if words.looks_like_name(other) and not words.is_vocabulary(other))
        site = Site(
            span(command),
            "entry",
            name=next(names, None),
            scopes=(*nodes.scopes_of(command), helper),
            patterns=(nodes.unquote(text(argument)),),
            direction=direction,
            kin=f"{helper}:{direction}",
            disable=(Edit(*span(argument), NEVER),),
        )
        return [site]
    return []
