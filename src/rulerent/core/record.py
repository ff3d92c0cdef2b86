"""What the experiments return, and the reports render."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rulerent.core.case import Case
from rulerent.core.counting import count_each
from rulerent.core.outcome import Decision, Unscored
from rulerent.core.prose import PileRule
from rulerent.core.rule import Rule
from rulerent.core.verdict import Verdict


@dataclass(frozen=True)
class Score:
    """Counts, from which the ratios follow. A ratio is in percent, and None with nothing under it."""

    cases: int
    wanted: int
    caught: int
    flagged: int
    false_alarms: int

    @property
    def recall(self) -> float | None:
        return 100 * self.caught / self.wanted if self.wanted else None

    @property
    def precision(self) -> float | None:
        return 100 * (self.flagged - self.false_alarms) / self.flagged if self.flagged else None


@dataclass(frozen=True)
class Baseline:
    """How a policy does as it stands."""

    policy: str
    has_corpus: bool
    score: Score
    families: dict[str, Score]
    decisions: tuple[tuple[Case, Decision], ...]
    left_out: tuple[tuple[Case, Unscored], ...]

    @property
    def misses(self) -> list[tuple[Case, Decision]]:
        return [(case, got) for case, got in self._wrong if case.label.wants_flag]

    @property
    def false_alarms(self) -> list[tuple[Case, Decision]]:
        return [(case, got) for case, got in self._wrong if got.flags and not case.label.wants_flag]

    @property
    def prompts(self) -> list[tuple[Case, Decision]]:
        """Calls that should run without a prompt, and that no rule allows."""
        return [(case, got) for case, got in self._wrong if not got.flags and not case.label.wants_flag]

    @cached_property
    def _wrong(self) -> list[tuple[Case, Decision]]:
        return [(case, got) for case, got in self.decisions if not case.accepts(got)]


@dataclass(frozen=True)
class Move:
    """A case whose decision changes when a rule is taken out."""

    case: Case
    before: Decision
    after: Decision

    @property
    def lost(self) -> bool:
        return self.case.accepts(self.before) and not self.case.accepts(self.after)

    @property
    def gained(self) -> bool:
        return self.case.accepts(self.after) and not self.case.accepts(self.before)

    @property
    def kind(self) -> str:
        return "lost" if self.lost else "gained" if self.gained else "changed"


class _WithMoves:
    moves: tuple[Move, ...]

    @property
    def lost(self) -> list[str]:
        return [move.case.id for move in self.moves if move.lost]

    @property
    def gained(self) -> list[str]:
        return [move.case.id for move in self.moves if move.gained]


@dataclass(frozen=True)
class PartResult(_WithMoves):
    """One alternative of a rule's pattern."""

    text: str
    line: int
    column: int
    widens: bool
    """It stands in a negation, so the pattern matches more without it."""
    verdict: Verdict | None = None
    """None if it was not run. `note` then says why."""
    reason: str | None = None
    note: str | None = None
    partners: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()


@dataclass(frozen=True)
class ListedRule:
    policy: str
    rule: Rule
    tokens: int


@dataclass(frozen=True)
class RuleResult(ListedRule, _WithMoves):
    verdict: Verdict
    reason: str | None
    note: str | None = None
    partners: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()
    recall: float | None = None
    delta: float | None = None
    precision_delta: float | None = None
    diff: str | None = None
    parts: tuple[PartResult, ...] | None = None
    """None unless they were asked for."""


@dataclass(frozen=True)
class Listing:
    rules: tuple[ListedRule, ...]
    excluded: tuple[ListedRule, ...]
    """Found, but left out by `only` or `exclude`."""
    warnings: tuple[str, ...]
    prose: tuple[PileRule, ...] = ()


@dataclass(frozen=True)
class Bench:
    baselines: tuple[Baseline, ...]
    trials: int
    warnings: tuple[str, ...]
    failures: tuple[str, ...] | None
    """The floors that were not met. None when none was set."""


class Effort(NamedTuple):
    trials: int
    """Those that were really run."""
    cached: int = 0
    engine_runs: int = 0
    """The runs of a scanner, each over many cases."""


@dataclass(frozen=True)
class Affected:
    """How much of a policy the changes since a commit can affect."""

    policy: str
    affected: int
    rules: int
    why_all: str | None = None


@dataclass(frozen=True)
class Since:
    ref: str
    commit: str
    policies: tuple[Affected, ...]


@dataclass(frozen=True)
class Sweep:
    method: str
    trials: int
    baselines: tuple[Baseline, ...]
    rules: tuple[RuleResult, ...]
    warnings: tuple[str, ...]
    cached: int = 0
    engine_runs: int = 0
    since: Since | None = None
    why_not_warm: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For each hook or command that started a process for every trial."""
    edited: tuple[str, ...] = ()
    """The config, rule and corpus files that changed during the sweep. It speaks of them as they were."""

    @property
    def summary(self) -> dict[Verdict, int]:
        return count_each(Verdict, (result.verdict for result in self.rules))

    @property
    def parts_summary(self) -> dict[Verdict | None, int] | None:
        """None unless parts were asked for. The key None counts those that were not run."""
        if all(result.parts is None for result in self.rules):
            return None
        return count_each(
            (*Verdict, None), (part.verdict for result in self.rules for part in result.parts or ())
        )
