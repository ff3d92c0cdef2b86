"""Asks pairs of trials, one probe to a call."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from rulerent.core.effect import Procedure
from rulerent.experiments.prose.ledger import Closing, Ledger
from rulerent.experiments.prose.trials import Examiner, Trial

PAIRS_STAGE = "with and without each rule"
NO_PILE_STAGE = "with no pile"


class Waves(Protocol):
    most: int
    """Waves that a rule may take part in."""
    is_capped: bool
    """Whether a cap has kept a call back."""

    def ask_pairs(self, needs: Mapping[Ledger, int]) -> None:
        """`needs` are the waves that each open rule takes before it could close. A cap closes a rule."""

    def ask_no_pile(self, ledgers: Sequence[Ledger], times: int) -> set[Ledger]:
        """Asks each rule's probes in turn, and returns the rules that a cap cut short."""


class SingleWaves:
    def __init__(self, examiner: Examiner, procedure: Procedure) -> None:
        self._examiner = examiner
        self.most = procedure.max_pairs
        self.is_capped = False

    def ask_pairs(self, needs: Mapping[Ledger, int]) -> None:
        pairs = [
            (ledger, _pair(ledger, ledger.waves + ahead))
            for ahead in range(max(needs.values()))
            for ledger, need in needs.items()
            if ahead < need
        ]
        trials = [trial for _, pair in pairs for trial in pair]
        marks = iter(self._examiner.marks(trials, PAIRS_STAGE))
        for ledger, pair in pairs:
            came = {bool(trial.without): next(marks) for trial in pair}
            with_rule, without_rule = came[False], came[True]
            if with_rule is None or without_rule is None:
                ledger.closing, self.is_capped = Closing.CAPPED, True
            elif ledger.closing is None:
                ledger.add_pair(pair[0].probes[0], with_rule[0], without_rule[0])

    def ask_no_pile(self, ledgers: Sequence[Ledger], times: int) -> set[Ledger]:
        asks = [(ledger, turn) for ledger in ledgers for turn in range(times)]
        trials = [
            Trial((in_turn(ledger, turn),), None, f"{ledger.rule}/no-pile/{turn}") for ledger, turn in asks
        ]
        cut_short = set()
        for (ledger, turn), marks in zip(asks, self._examiner.marks(trials, NO_PILE_STAGE), strict=True):
            if marks is None:
                cut_short.add(ledger)
                self.is_capped = True
            else:
                ledger.no_pile.add(in_turn(ledger, turn), marks[0])
        return cut_short


def in_turn(ledger: Ledger, turn: int) -> str:
    return ledger.probes[turn % len(ledger.probes)]


def _pair(ledger: Ledger, wave: int) -> list[Trial]:
    stream = ledger.stream(wave)
    probes = (stream.choice(ledger.probes),)
    pair = [
        Trial(probes, frozenset(), f"{ledger.rule}/with/{wave}"),
        Trial(probes, frozenset({ledger.rule}), f"{ledger.rule}/without/{wave}"),
    ]
    stream.shuffle(pair)
    return pair
