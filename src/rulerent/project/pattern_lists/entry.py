"""What a reader finds in a list of patterns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rulerent.syntax.site import Site


class Regex(NamedTuple):
    text: str
    flags: str = ""
    """Those of `aimsx` that are written beside it, as in `re.compile(text, re.I)`."""


class Entry(NamedTuple):
    site: Site
    regexes: tuple[Regex, ...]
    """The rule matches where any of them does."""
    unknown: str | None = None
    """Why its pattern cannot be told, as the rest of a sentence."""
    has_conditions: bool = False
    """It is a record with fields that are not applied, such as `entropy` or `enabled`."""


@dataclass
class Findings:
    entries: list[Entry] = field(default_factory=list)
    notes: dict[str, list[int]] = field(default_factory=dict)
    """Each choice that the user might not have meant, with the offsets that it applies to."""

    def note(self, message: str, offset: int) -> None:
        self.notes.setdefault(message, []).append(offset)

    def note_unapplied(self, name: str, offset: int) -> None:
        self.note(f"`{name}` is not applied: only a rule's regex is.", offset)
