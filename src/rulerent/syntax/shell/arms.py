"""Rules that are the arms of a `case`."""

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax.effect import Effect
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.blocks import Blocks
from rulerent.syntax.shell.conditions import subject_names
from rulerent.syntax.shell.script import MARK, Script
from rulerent.syntax.site import NEVER, Edit, Site, Watch
from rulerent.syntax.sought import Sought
from rulerent.syntax.trees import span, text


def arm_sites(script: Script, blocks: Blocks, case: Node, arm: Node) -> list[Site]:
    label, body = nodes.case_label(arm), nodes.between(arm, ")")
    first, last = script.ends_of(case)
    found = Sought()
    subject = subject_names(script, text(first), arm)
    for pattern in nodes.split_unquoted(script.text(label), r"\|"):
        if nodes.has_own_text(pattern) and (glob := nodes.unquote(pattern.strip()).strip()) != "*":
            found.add(glob, subject)
    effect = blocks.effect(body) if body else Effect(Direction.ALLOW, skips=True)
    if effect is None or not found.makes_rule(effect, holds_rules=blocks.holds(body)):
        return []
    direction = effect.direction
    has_default = not body and text(last).lstrip("(").startswith("*)")
    if has_default and (default := blocks.effect(nodes.between(last, ")"))) and default.skips:
        if blocks.stands_before_rules(case, case.end_byte):
            return []
        direction = default.direction.opposite
    site = Site(
        Span(arm.start_byte, label.end + 1) if blocks.taken.touches(span(arm)) else span(arm),
        "branch",
        scopes=nodes.scopes_of(arm),
        patterns=tuple(found.patterns),
        direction=direction,
        disable=(Edit(*label, NEVER),),
        watch=Watch(Span(label.end + 1, label.end + 1), f" {MARK}; "),
    )
    return [site]
