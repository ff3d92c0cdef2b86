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
    """What `keep` may call it: its id, and then an entry's text or the names around an excluded rule."""
    keep_as: str
    note: str | None = None
    expired: tuple[str, ...] = ()
    """What has changed since the receipt that it had was issued."""
    older_pile: bool = False

    def breach(self, code: str, problem: str, remedy: str, *, can_loosen: bool = True) -> Breach:
        rule = self.rule
        return Breach(code, rule.id, rule.file, self.line, problem, remedy, rule.text, can_loosen)
