"""Asks the probes of several rules in one call, and drops those rules together."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from rulerent.core.effect import Procedure
from rulerent.experiments.prose.groups import FEWEST_GROUPS, deal, group_count
from rulerent.experiments.prose.ledger import Closing, Ledger
from rulerent.experiments.prose.trials import Examiner, Trial
from rulerent.experiments.prose.waves import NO_PILE_STAGE, PAIRS_STAGE, in_turn


class Group(NamedTuple):
    rules: tuple[str, ...]
    probes: tuple[str, ...]
    """One for each rule."""
    seats: dict[Ledger, int]
    """The places of the open rules. A group from an earlier run may hold others."""
    name: str

    def trial(self, without: frozenset[str] | None, arm: str) -> Trial:
        return Trial(self.probes, without, f"{self.name}/{arm}/{' '.join(self.rules)}")


def most_waves(procedure: Procedure) -> int:
    return procedure.max_pairs * 5 // 2


def most_packed_pairs(probed: int, procedure: Procedure) -> int:
    return most_waves(procedure) * group_count(probed, procedure.pack)


class PackedWaves:
    def __init__(self, examiner: Examiner, procedure: Procedure, rules: Collection[str], probed: int) -> None:
        self._examiner, self._procedure, self._rules = examiner, procedure, frozenset(rules)
        self._wave = 0
        # Rules that share a probe take more groups than the plan foresaw. Its largest count must still hold.
        self._pairs_left = most_packed_pairs(probed, procedure)
        self.most = most_waves(procedure)
        self.is_capped = False

    def ask_pairs(self, needs: Mapping[Ledger, int]) -> None:
        groups: list[Group] = []
        for _ in range(max(self._waves_needed(sorted(needs.values())), 1)):
            drawn = {ledger: ledger.stream(self._wave).choice(ledger.probes) for ledger in needs}
            groups += self._groups(f"wave/{self._wave}", drawn, FEWEST_GROUPS)
            self._wave += 1
        allowed = groups[: self._pairs_left]
        self._pairs_left -= len(allowed)
        self._ask(allowed)
        for ledger in needs:
            if ledger.closing is None and ledger.waves < self._wave:
                ledger.closing = Closing.CAPPED if self.is_capped else Closing.OUT_OF_PAIRS

    def ask_no_pile(self, ledgers: Sequence[Ledger], times: int) -> set[Ledger]:
        groups: list[Group] = []
        for turn in range(times):
            drawn = {ledger: in_turn(ledger, turn) for ledger in ledgers}
            groups += self._groups(f"no-pile/{times}/{turn}", drawn, 1)
        trials = [group.trial(None, "none") for group in groups]
        for group, marks in zip(groups, self._examiner.marks(trials, NO_PILE_STAGE), strict=True):
            self.is_capped |= marks is None
            for ledger, seat in group.seats.items():
                if marks is not None:
                    ledger.no_pile.add(group.probes[seat], marks[seat])
        return {ledger for ledger in ledgers if ledger.no_pile.total.asked < times}

    def _waves_needed(self, needs: Sequence[int]) -> int:
        """As many as would take no fewer calls if every rule closed at its first chance."""
        pack = self._procedure.pack
        groups = group_count(len(needs), pack)
        return max(need for gone, need in enumerate(needs) if group_count(len(needs) - gone, pack) == groups)

    def _ask(self, groups: Sequence[Group]) -> None:
        pairs = [self._pair(group) for group in groups]
        marks = iter(self._examiner.marks([trial for pair in pairs for trial in pair], PAIRS_STAGE))
        for group, pair in zip(groups, pairs, strict=True):
            came = {bool(trial.without): next(marks) for trial in pair}
            with_rules, without_rules = came[False], came[True]
            for ledger, seat in group.seats.items():
                if with_rules is None or without_rules is None:
                    ledger.closing, self.is_capped = Closing.CAPPED, True
                elif ledger.closing is None:
                    others = [rule for rule in group.rules if rule != ledger.rule]
                    ledger.add_pair(group.probes[seat], with_rules[seat], without_rules[seat], others)

    def _pair(self, group: Group) -> list[Trial]:
        pair = [group.trial(frozenset(), "with"), group.trial(frozenset(group.rules), "without")]
        Random(f"{self._procedure.seed}/{pair[0].draw}").shuffle(pair)
        return pair

    def _groups(self, name: str, drawn: Mapping[Ledger, str], fewest: int) -> Iterator[Group]:
        """The groups of earlier runs come first. Rules that they leave out get groups of their own."""
        name = f"pack-{self._procedure.pack}/{name}"
        waiting = {(ledger.rule, probe): ledger for ledger, probe in drawn.items()}
        for part in count():
            if not waiting:
                return
            # Groups that are dealt after a cap would bind the run that resumes, so none are.
            fresh = (
                [] if self.is_capped else self._dealt(name, {o: drawn[o] for o in waiting.values()}, fewest)
            )
            kept = self._examiner.remembered(f"{name}/{part}", fresh)
            if not kept and self.is_capped:
                return
            for words in kept:
                rules, probes = tuple(words[::2]), tuple(words[1::2])
                if not self._rules.issuperset(rules):
                    continue
                places = enumerate(zip(rules, probes, strict=True))
                if seats := {waiting.pop(ask): seat for seat, ask in places if ask in waiting}:
                    yield Group(rules, probes, seats, name)

    def _dealt(self, name: str, drawn: Mapping[Ledger, str], fewest: int) -> list[list[str]]:
        """Each group as it is remembered: a rule, its probe, the next rule, and so on."""
        stream = Random(f"{self._procedure.seed}/{name}")
        pack = self._procedure.pack
        groups = deal(list(drawn), group_count(len(drawn), pack, fewest), pack, stream)
        for group in groups:
            stream.shuffle(group)
        return [[word for ledger in group for word in (ledger.rule, drawn[ledger])] for group in groups]
