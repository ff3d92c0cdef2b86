"""What a statement does to the decision, in any language."""

from collections.abc import Sequence
from typing import NamedTuple

from rulerent.core.rule import Direction
from rulerent.syntax.words import agreed


class Effect(NamedTuple):
    direction: Direction
    skips: bool = False
    """It only leaves, with nothing to say: `exit 0`, `continue`, `return None`."""
    named: bool = False
    """It spells the decision out, which outweighs the statements around it."""


def combined(effects: Sequence[Effect]) -> Effect | None:
    """The effect of a block. Printing a denial and then leaving with status 0 is a denial."""
    if not effects:
        return None
    named = [effect for effect in effects if effect.named]
    telling = named or [effect for effect in effects if not effect.skips] or effects
    return Effect(
        agreed(effect.direction for effect in telling), all(effect.skips for effect in effects), bool(named)
    )
