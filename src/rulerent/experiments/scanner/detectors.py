"""Finds out which detectors match each case, in about log2(rules) runs.

A case is credited to a rule only if it passed whenever that rule was gone, and each other detector was there
in one of those runs. So no fallback that was removed along with the rule can have been overlooked.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored
from rulerent.core.rule import Rule
from rulerent.experiments.scanner.codes import separating_runs
from rulerent.experiments.scanner.planning import next_run
from rulerent.experiments.scanner.runs import Runs
from rulerent.experiments.scanner.trace import Trace

_WAVE = 2
"""Runs that are started together. It does not follow `--jobs`, which must change no result."""
_BROAD = 3
_LARGEST_TEAM = 4


class Detectors:
    def __init__(self, runs: Runs, rules: Sequence[Rule], apart: Collection[Rule]) -> None:
        """Those that are kept `apart` hold their seats in the groups, so that earlier runs serve again."""
        self._runs, self._seats = runs, rules
        self.rules = [rule for rule in rules if rule not in apart]
        self._bits = {rule: 1 << index for index, rule in enumerate(self.rules)}
        self._tried: list[int] = []
        self.returned: set[Rule] = set()
        """Reported though they were gone: each overrides an inherited rule, or shares its id."""
        self.others: dict[Case, set[Rule]] = defaultdict(set)
        """The rules outside `rules` that were reported for a case."""
        self.traces = {case: Trace((1 << len(self.rules)) - 1) for case in runs.cases}
        self._learn(0, runs.without(()))

    def separate(self) -> None:
        """Stops early if a rule turns out to be no plain detector."""
        rows = self._rows()
        for start in range(0, len(rows), _WAVE):
            if self.returned:
                return
            broad = self._broad()
            self._try([row | broad for row in rows[start : start + _WAVE]])
        while not self.returned and (gone := next_run(self.traces.values())) is not None:
            self._try([gone])

    def meddler(self, case: Case) -> Rule | None:
        """A rule on whose presence it depends whether another one matches the case.

        In gitleaks, the keyword of one rule can cover that of another. It is found by bisecting between a run
        that reported the other rule, and one in which nothing could have hidden it and it was silent.
        """
        fickle = self.traces[case].shown & self.traces[case].cleared
        fickle &= -fickle

        def reported(gone: int) -> int:
            outcome = self._runs.without(self.members(gone), [case])[case]
            return self._bits_of(self._runs.names.all_of(outcome.marks)) if isinstance(outcome, Scored) else 0

        present = [gone for gone in self._tried if fickle & ~gone]
        pairs = product(
            [gone for gone in present if reported(gone) & fickle],
            [gone for gone in present if not reported(gone)],
        )
        loud, quiet = min(pairs, key=lambda pair: (pair[0] ^ pair[1]).bit_count(), default=(0, 0))
        while len(differing := self.members(loud ^ quiet)) > 1:
            between = loud ^ self._bits_of(differing[: len(differing) // 2])
            loud, quiet = (between, quiet) if reported(between) & fickle else (loud, between)
        return differing[0] if differing else None

    def members(self, bits: int) -> list[Rule]:
        if bits.bit_count() == 1:
            return [self.rules[bits.bit_length() - 1]]
        return [rule for rule, bit in self._bits.items() if bit & bits] if bits else []

    def _rows(self) -> list[int]:
        """Rules that fire together go together: their case says nothing while one of them is left."""
        teams = {bit: bit for bit in self._bits.values()}
        broad = self._broad()
        for shown in dict.fromkeys(trace.shown & ~broad for trace in self.traces.values()):
            team = 0
            for rule in self.members(shown):
                team |= teams[self._bits[rule]]
            if team.bit_count() <= _LARGEST_TEAM:
                teams |= {self._bits[rule]: team for rule in self.members(team)}
        # A team goes where its first member would, so that a new case changes few of the runs.
        rows = (
            sum(team for bit in row if bit and (team := teams[bit]) & -team == bit)
            for row in separating_runs([self._bits.get(rule, 0) for rule in self._seats])
        )
        return list(filter(None, rows))

    def _broad(self) -> int:
        """Rules that stand behind many others. While one is there, all those cases stay flagged."""
        shared = {trace.shown for trace in self.traces.values() if trace.shown.bit_count() > 1}
        counts = Counter(rule for shown in shared for rule in self.members(shown))
        broad = [rule for rule, count in counts.items() if count >= _BROAD]
        if self._runs.trials.rules.config.preset == "gitleaks":
            # gitleaks drops the finding of a rule with this word in its id, if another rule has one too.
            broad += [rule for rule in self.rules if "generic" in rule.id.lower()][:_LARGEST_TEAM]
        return self._bits_of(broad)

    def _try(self, variants: Collection[int]) -> None:
        outcomes = self._runs.without_each("removing rules in groups", map(self.members, variants))
        for gone, seen in zip(variants, outcomes, strict=True):
            self._learn(gone, seen)

    def _learn(self, gone: int, outcomes: dict[Case, Outcome]) -> None:
        self._tried.append(gone)
        for case, outcome in outcomes.items():
            if not isinstance(outcome, Scored):
                self.traces[case].failed = True
                continue
            named = [self._bits_of(self._runs.names.rules(mark)) for mark in outcome.marks]
            rules = self._runs.names.all_of(outcome.marks)
            reported = self._bits_of(rules)
            self.others[case] |= rules.difference(self._bits)
            self.returned.update(self.members(reported & gone))
            self.returned.update(
                rule for bits in named if bits.bit_count() > 1 for rule in self.members(bits)
            )
            self.traces[case].add(gone, reported, by_others=not all(named))

    def _bits_of(self, rules: Iterable[Rule]) -> int:
        return sum(self._bits.get(rule, 0) for rule in set(rules))
