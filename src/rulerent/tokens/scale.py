"""One way to count tokens, exact, estimated or calibrated, that says which it is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.weight import Method, Tokens
from rulerent.tokens.estimate import estimate
from rulerent.tokens.exact import load_tokenizer
from rulerent.tokens.families import BASES, checked_family, family_of


@dataclass(frozen=True)
class Scale:
    method: Method
    measure: Callable[[str], Tokens]
    counted: Mapping[str, Tokens] = field(default_factory=dict)
    """The texts that a model has counted."""

    def count(self, text: str) -> Tokens:
        return self.counted.get(text) or self.measure(text)

    def guesses(self, text: str) -> bool:
        return bool(text) and self.method.kind != "exact" and text not in self.counted

    def within(self, whole: str) -> "Scale":
        """For the parts of a text. Its own ratio suits them better than that of all texts."""
        if whole not in self.counted:
            return self
        guess, known = partial(estimate, family=str(self.method.family)), self.counted[whole]
        ratio = known.mid / guess(whole).mid

        def measure(text: str) -> Tokens:
            found = _times(guess(text), ratio)
            return Tokens(min(found.low, known.low), min(found.mid, known.mid), min(found.high, known.high))

        return replace(self, measure=measure)


def scale_for(agent: str | None, family: str | None = None, tokenizer: Path | str | None = None) -> Scale:
    if tokenizer is None:
        name = family_of(agent) if family is None else checked_family(family)
        return Scale(Method("estimate", name, BASES[name]), partial(estimate, family=name))
    if family is not None:
        raise InputError(
            "--family asks for an estimate and --tokenizer for an exact count. Give one of them.",
            slug="usage",
        )
    return Scale(Method("exact", None, f"counted by {tokenizer}"), load_tokenizer(Path(tokenizer)))


def calibrated(scale: Scale, counted: Mapping[str, Tokens], model: str) -> Scale:
    """`scale` is an estimate, and `counted` has at least one text."""
    ratio = ratio_of(scale, counted) or 1

    def measure(text: str) -> Tokens:
        # The ratio need not hold for a file in another language, so the band keeps its old ends too.
        plain = scale.count(text)
        found = _times(plain, ratio)
        return Tokens(min(found.low, plain.low), found.mid, max(found.high, plain.high))

    basis = f"counted by {model}; a figure with ~ is an estimate, scaled by its counts"
    return Scale(Method("calibrated", scale.method.family, basis), measure, counted)


def ratio_of(scale: Scale, counted: Mapping[str, Tokens]) -> float | None:
    if not counted:
        return None
    return sum(tokens.mid for tokens in counted.values()) / sum(scale.count(text).mid for text in counted)


def _times(tokens: Tokens, ratio: float) -> Tokens:
    return Tokens(math.floor(tokens.low * ratio), round(tokens.mid * ratio), math.ceil(tokens.high * ratio))
