"""A rule as it is today."""

from dataclasses import dataclass

from rulerent.core.gate import Breach
from rulerent.core.lock import LockedRule


@dataclass(frozen=True, eq=False)
class Sighting:
    rule: LockedRule
    """As it would be recorded."""
    line: int
    names: tuple[str, ...]
    """What `keep` may call it alone: its id, and an entry's text."""
    keep_as: str
    note: str | None = None
    expired: tuple[str, ...] = ()
    """What has changed since the receipt that it had was issued."""
    older_pile: bool = False
    scopes: tuple[str, ...] = ()
    """The names around a rule that its policy leaves out. `keep` may call it by these too."""

    def breach(self, code: str, problem: str, remedy: str, *, can_loosen: bool = True) -> Breach:
        rule = self.rule
        return Breach(code, rule.id, rule.file, self.line, problem, remedy, rule.text, can_loosen)
