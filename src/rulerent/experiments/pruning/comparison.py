"""Shows, rule by rule, that a pruned pile is no worse than the full one by the margin."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from rulerent.core.effect import MOST_UNSCORED, Arm
from rulerent.core.outcome import Judged
from rulerent.experiments.prose.trials import Examiner, Marks, Trial
from rulerent.project.prose_config import ProseConfig
from rulerent.stats.evidence import Tally, evidence


@dataclass(frozen=True)
class Failure:
    is_worse: bool
    """Shown so, and not merely undecided."""
    why: str
    """What its probes did: the rest of a sentence."""


@dataclass
class _Pairs:
    tally: Tally = field(default_factory=Tally)
    """A win is a pass with the full pile alone."""
    full: Arm = field(default_factory=Arm)
    pruned: Arm = field(default_factory=Arm)
    is_capped: bool = False

    def add(self, full: Marks, pruned: Marks) -> None:
        if full is None or pruned is None:
            self.is_capped = True
            return
        first, second = full[0], pruned[0]
        self.full, self.pruned = self.full.plus(first), self.pruned.plus(second)
        if isinstance(first, Judged) and isinstance(second, Judged):
            gap = first.passed - second.passed
            self.tally = self.tally.plus(gap > 0, gap < 0, gap == 0)


class Comparison:
    """The cut stands only if every rule passes, so no correction for their number is needed."""

    def __init__(
        self, examiner: Examiner, gone: frozenset[str], config: ProseConfig, passing: Collection[str]
    ) -> None:
        """`passing` are the rules whose probes passed with the full pile when they were measured."""
        self._examiner, self._gone, self._config, self._passing = examiner, gone, config, passing

    def failures(self, probes_of: Mapping[str, Sequence[str]]) -> dict[str, Failure]:
        """It stops at the first rules that are shown worse: the others must be tested again anyway."""
        pairs = {rule: _Pairs() for rule in probes_of}
        while open_rules := [rule for rule, seen in pairs.items() if self._is_open(seen)]:
            waves = sorted(
                (pairs[rule].full.asked + step, rule)
                for rule in open_rules
                for step in range(self._need(pairs[rule]))
            )
            drawn = [self._trials(rule, probes_of[rule], wave) for wave, rule in waves]
            trials = [trial for pair in drawn for trial in pair]
            marks = dict(zip(trials, self._examiner.marks(trials, "the whole cut"), strict=True))
            for (_, rule), pair in zip(waves, drawn, strict=True):
                pairs[rule].add(
                    *(marks[trial] for trial in sorted(pair, key=lambda trial: bool(trial.without)))
                )
            if worse := [rule for rule, seen in pairs.items() if self._is_worse(seen, len(pairs))]:
                return {rule: Failure(True, f"fare worse ({_passes(pairs[rule])})") for rule in worse}
        failed = {rule: self._undecided(seen) for rule, seen in pairs.items() if not self._holds(seen)}
        # Two piles that both fail tie, and that says nothing for the cut.
        lapsed = [rule for rule, seen in pairs.items() if rule in self._passing and not seen.full.passed]
        return dict.fromkeys(lapsed, Failure(False, "no longer pass even with the full pile")) | failed

    def _trials(self, rule: str, probes: Sequence[str], wave: int) -> list[Trial]:
        name = f"prune/{rule}/{wave}"
        stream = random.Random(name)
        probe = stream.choice(probes)
        return stream.sample([Trial((probe,), gone, name) for gone in (frozenset(), self._gone)], 2)

    def _shown(self, tally: Tally) -> bool:
        return evidence(tally.mirrored, -self._config.margin) >= 1 / self._config.alpha

    def _holds(self, seen: _Pairs) -> bool:
        return self._shown(seen.tally) and not seen.full.is_spoilt and not seen.pruned.is_spoilt

    def _is_worse(self, seen: _Pairs, rules: int) -> bool:
        return not self._holds(seen) and evidence(seen.tally, 0) >= rules / self._config.alpha

    def _is_open(self, seen: _Pairs) -> bool:
        is_hopeless = max(seen.full.unscored, seen.pruned.unscored) > MOST_UNSCORED * self._config.max_pairs
        return (
            not (seen.is_capped or is_hopeless or self._holds(seen))
            and seen.full.asked < self._config.max_pairs
        )

    def _need(self, seen: _Pairs) -> int:
        """Half of the ties that would show it, so that a plain loss is seen before all are paid for."""
        left = self._config.max_pairs - seen.full.asked
        ties = next((ties for ties in range(1, left) if self._shown(seen.tally.plus(ties=ties))), left)
        return min((ties + 1) // 2, 10)

    def _undecided(self, seen: _Pairs) -> Failure:
        if seen.is_capped:
            return Failure(False, "were not shown no worse before a cap ended the test")
        if seen.full.is_spoilt or seen.pruned.is_spoilt:
            return Failure(False, "too often could not be scored")
        return Failure(False, f"were not shown no worse within `max_pairs` ({_passes(seen)})")


def _passes(seen: _Pairs) -> str:
    full, pruned = (f"{arm.passed}/{arm.scored}" for arm in (seen.full, seen.pruned))
    return f"{full} with the full pile, {pruned} pruned"
