"""Rules that are the arms of a `match` or `switch`."""

from rulerent.core.rule import Direction, Span
from rulerent.syntax.code import nodes
from rulerent.syntax.code.blocks import Blocks
from rulerent.syntax.code.conditions import sought
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Arm, Frontend
from rulerent.syntax.code.subjects import subject_names
from rulerent.syntax.site import NEVER, Edit, Site
from rulerent.syntax.sought import Sought
from rulerent.syntax.trees import span, text, walk


def arm_sites(flow: Flow, frontend: Frontend, blocks: Blocks, arm: Arm) -> list[Site]:
    found, effect = _label(flow, frontend, arm), blocks.effect(arm.body)
    if (
        not effect
        or blocks.holds(arm.label)
        or not found.makes_rule(effect, any(map(blocks.holds, arm.body)))
    ):
        return []
    whole, label = span(arm.node), span(arm.label)
    site = Site(
        Span(whole.start, label.end) if blocks.taken.touches(whole) else whole,
        "branch",
        scopes=flow.scopes_of(arm.node),
        patterns=tuple(found.patterns),
        direction=effect.direction,
        kin="" if effect.direction is Direction.UNCLEAR else f"{arm.subject.start_byte}:{effect.direction}",
        disable=(Edit(*label, f'"{NEVER}"'),),
    )
    return [site]


def _label(flow: Flow, frontend: Frontend, arm: Arm) -> Sought:
    if text(nodes.unwrap(arm.subject)) == "true":
        return sought(flow, frontend, arm.label)
    found = Sought()
    for node in walk(arm.label):
        if node.type == "string":
            found.add(frontend.value(node).text, subject_names(flow, arm.subject))
    return found
