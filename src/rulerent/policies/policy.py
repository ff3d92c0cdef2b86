"""What every kind of policy offers to an experiment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rulerent.core.case import Case
from rulerent.core.errors import InputError
from rulerent.core.outcome import Outcome
from rulerent.core.rule import Rule
from rulerent.project.rules import PolicyRules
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
    warm: bool = False
    """The trial may be forked from a process that has started already."""


class Policy(Protocol):
    runs_program: bool
    """False where rulerent itself decides. Such a policy cannot be flaky, or read the wrong copy."""

    def applies(self, case: Case) -> bool:
        """False when the policy is never asked about this case."""

    def run(self, case: Case, variant: Variant) -> Outcome:
        """One trial. May be called from several threads."""

    def syntax_error(self, rule: Rule) -> str | None:
        """What the language's own program says of the file without the rule, if it refuses it."""


@runtime_checkable
class BatchPolicy(Protocol):
    """A policy whose program answers many cases in one run."""

    def run_batch(self, cases: Sequence[Case], variant: Variant) -> list[Outcome]:
        """An outcome for each case. May be called from several threads."""

    def runs_for(self, cases: Sequence[Case], variant: Variant) -> int:
        """How often the program is started for them."""


def contents_of(rules: PolicyRules, variant: Variant) -> dict[str, bytes | None]:
    """What each of the policy's files holds in the variant. None for one that is gone."""
    return {
        file.path: (file.language.sabotage if file.language else b"\0 [({ \\")
        if file.path in variant.sabotaged
        else file.without(
            variant.removed,
            watch_handlers=variant.watch_handlers,
            watch_rules=variant.watch_rules,
            inserted=variant.inserted,
        )
        for file in (*rules.files, *rules.programs)
    }


@contextmanager
def blaming(case: Case) -> Iterator[None]:
    """Gives an error about an input the file and line of its case."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), slug=error.slug, file=case.file, line=case.line) from None
