"""What every kind of policy offers to an experiment."""

from dataclasses import dataclass
from typing import Protocol

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome
from rulerent.core.rule import Rule
from rulerent.syntax.site import Insertion

READ_MARK = "read"
"""Among an outcome's marks when a sabotaged file is known to have been opened."""


@dataclass(frozen=True)
class Variant:
    """One version of a policy's files."""

    removed: frozenset[Rule] = frozenset()
    sabotaged: frozenset[str] = frozenset()
    watch_handlers: bool = False
    watch_rules: bool = False
    inserted: frozenset[Insertion] = frozenset()


class Policy(Protocol):
    runs_program: bool
    """False where rulerent itself decides. Such a policy cannot be flaky, or read the wrong copy."""

    def applies(self, case: Case) -> bool:
        """False when the policy is never asked about this case."""

    def run(self, case: Case, variant: Variant) -> Outcome:
        """One trial. May be called from several threads."""

    def syntax_error(self, rule: Rule) -> str | None:
        """What the language's own program says of the file without the rule, if it refuses it."""
