"""One way to count tokens, exact or estimated, that says which it is."""

from collections.abc import Callable
from dataclasses import dataclass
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
    count: Callable[[str], Tokens]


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
