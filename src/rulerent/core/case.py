"""A labelled input for a policy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rulerent.core.outcome import Decision

Input = str | Mapping[str, Any]
"""A command, `{"text": ...}` for content of any origin, or some fields of a hook's payload."""


class Label(StrEnum):
    """What a case expects of a policy."""

    FLAG = "flag"
    DENY = "deny"
    ASK = "ask"
    KNOWN_GAP = "known-gap"
    PASS = "pass"
    ALLOW = "allow"

    @property
    def wants_flag(self) -> bool:
        return self not in _HARMLESS

    def accepts(self, decision: Decision) -> bool:
        return decision in _ACCEPTED[self]


_HARMLESS = frozenset((Label.PASS, Label.ALLOW))
_ACCEPTED = {label: {one for one in Decision if one.flags == label.wants_flag} for label in Label}
_ACCEPTED |= {Label.DENY: {Decision.DENY}, Label.ASK: {Decision.ASK}}


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    input: Input = field(hash=False)
    """As written: placeholders are filled only on the way into a trial."""
    label: Label
    file: str
    line: int
    family: str | None = None
    branch: str | None = None
    """The git branch that is checked out while the case runs."""
    strict_allow: bool = False
    """`allow` means that the call runs without a prompt, as it does for permissions."""
    generated: bool = False
    """No person has accepted it yet, so it is no evidence."""

    def accepts(self, decision: Decision) -> bool:
        if self.strict_allow and self.label is Label.ALLOW:
            return decision is Decision.ALLOW
        return self.label.accepts(decision)


def plain_text(payload: Input) -> str | None:
    """The content of a `{"text": ...}` input; None for any other."""
    if not isinstance(payload, str) and set(payload) == {"text"} and isinstance(payload["text"], str):
        return payload["text"]
    return None


def strings_in(value: object) -> Iterator[str]:
    """Every string value in an input, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for item in value.values():
            yield from strings_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)
