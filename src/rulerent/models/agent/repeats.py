"""Whether a text says a rule of the pile again, word for word."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rulerent.syntax.prose import split_prose

_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_FEWEST_CHARACTERS = 8


def rules_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(_rules, texts))


def repeated(text: str, rules: Iterable[str]) -> str | None:
    words = f" {_plain(text)} "
    return min((rule for rule in rules if f" {rule} " in words), default=None)


@lru_cache(maxsize=256)
def _rules(text: str) -> frozenset[str]:
    """A lead-in or a single word is no rule: any text may hold it."""
    found = (rule.text for rule in split_prose(text, "rule") if rule.kind in ("item", "paragraph"))
    plain = (_plain(_MARKER.sub("", rule)) for rule in found if not rule.rstrip("* \n").endswith(":"))
    return frozenset(
        rule for rule in plain if len(rule) >= _FEWEST_CHARACTERS and (" " in rule or not rule.isascii())
    )


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
