"""All that has been seen of one rule."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from random import Random

from rulerent.core.effect import Arm
from rulerent.core.outcome import Judged, Mark
from rulerent.stats.evidence import Tally


class Closing(Enum):
    """Why no more pairs are asked."""

    HELPS = auto()
    HARMS = auto()
    NO_EFFECT = auto()
    UNSCORED = auto()
    OUT_OF_PAIRS = auto()
    FUTILE = auto()
    CAPPED = auto()


class Arms:
    """The outcomes under one variant of the pile, by probe."""

    def __init__(self, probes: Iterable[str]) -> None:
        self.of = dict.fromkeys(probes, Arm())
        self.total = Arm()

    def add(self, probe: str, mark: Mark) -> None:
        self.of[probe] = self.of[probe].plus(mark)
        self.total = self.total.plus(mark)


class Ledger:
    def __init__(self, rule: str, probes: Sequence[str], seed: int) -> None:
        self.rule, self._seed = rule, seed
        self.probes = tuple(sorted(set(probes)))
        self.with_rule, self.without_rule, self.no_pile = (Arms(self.probes) for _ in range(3))
        self.waves = 0
        """The pairs that came back, scored or not."""
        self.tally = Tally()
        self.shared: dict[str, Tally] = {}
        """The pairs in which another rule was dropped too, by that rule."""
        self._views: tuple[Tally, ...] = ()
        self.closing: Closing | None = None

    def stream(self, wave: int) -> Random:
        """No other rule's fate moves it, so a run of this rule alone meets the same stored trials."""
        return Random(f"{self._seed}/{self.rule}/{wave}")

    def add_pair(self, probe: str, with_rule: Mark, without_rule: Mark, others: Iterable[str] = ()) -> None:
        self.waves += 1
        self.with_rule.add(probe, with_rule)
        self.without_rule.add(probe, without_rule)
        if not (isinstance(with_rule, Judged) and isinstance(without_rule, Judged)):
            return
        difference = with_rule.passed - without_rule.passed
        pair = difference > 0, difference < 0, difference == 0
        self.tally = self.tally.plus(*pair)
        for other in others:
            self.shared[other] = self.shared.get(other, Tally()).plus(*pair)
        self._views = ()

    @property
    def views(self) -> tuple[Tally, ...]:
        """The tally, and what is left without each other rule's shared pairs. A claim must hold in all."""
        self._views = self._views or (self.tally, *map(self.tally.minus, set(self.shared.values())))
        return self._views

    @property
    def is_spoilt(self) -> bool:
        return self.with_rule.total.is_spoilt or self.without_rule.total.is_spoilt
