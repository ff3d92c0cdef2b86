"""What a sweep saw of one policy, as plain data. However it was seen, the verdicts follow from it alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulerent.core.case import Case
from rulerent.core.outcome import Decision, Unscored
from rulerent.core.record import Baseline, Move
from rulerent.core.rule import Rule
from rulerent.stats.scores import score


@dataclass(frozen=True)
class Overlap:
    """Rules that stand in for each other on a case."""

    case: Case
    rules: tuple[Rule, ...]
    cut: tuple[Rule, ...]
    """Removing these together changes the decision, and removing fewer does not.

    Empty when the case is decided alike with every rule gone: their partner is then code that is no rule.
    """


@dataclass(frozen=True)
class Observations:
    baseline: Baseline
    moves: Mapping[Rule, Sequence[Move]] = field(default_factory=dict)
    """The cases that are decided otherwise without a rule, in the corpus's order."""
    overlaps: Sequence[Overlap] = ()
    failures: Mapping[Rule, Unscored] = field(default_factory=dict)
    """The rules that could not be measured."""
    blind_spots: Mapping[Rule, Unscored] = field(default_factory=dict)
    """The rules that a case which was left out might have shown at work."""
    refused: Mapping[Rule, str] = field(default_factory=dict)
    """The rules whose pattern the policy's engine does not take, with what it said."""
    warnings: Sequence[str] = ()
    why_not_warm: str | None = None

    @property
    def unscored(self) -> list[Unscored]:
        return [*(why for _, why in self.baseline.left_out), *self.failures.values()]


def baseline_of(
    policy: str, decisions: Sequence[tuple[Case, Decision]], left_out: Sequence[tuple[Case, Unscored]] = ()
) -> Baseline:
    families = defaultdict(list)
    for case, decision in decisions:
        if case.family:
            families[case.family].append((case, decision))
    by_family = {name: score(families[name]) for name in sorted(families)}
    has_corpus = bool(decisions or left_out)
    return Baseline(policy, has_corpus, score(decisions), by_family, tuple(decisions), tuple(left_out))


def resting_on(case: Case, why: Unscored) -> Unscored:
    return Unscored(why.reason, f"rests on case {case.id}, which was left out")
