"""What runs without groups of detectors have shown of one case. A set of rules is the bits of a number.

All rests on one assumption: a case is flagged exactly if a detector that is there matches it, though one
finding may hide another. Each run tests that again.
"""

from dataclasses import dataclass


@dataclass
class Trace:
    everyone: int
    shown: int = 0
    """Reported in some run."""
    cleared: int = 0
    """There in a run in which no detector was reported, so with nothing to hide behind."""
    spared: int = 0
    """Gone in a run in which the case was flagged all the same."""
    passed: bool = False
    backed: bool = False
    """Flagged by something that is never removed, such as a rule of the engine's own."""
    failed: bool = False

    def add(self, gone: int, reported: int, by_others: bool) -> None:
        self.shown |= reported
        self.backed |= by_others
        if not reported:
            self.cleared |= self.everyone & ~gone
        if reported or by_others:
            self.spared |= gone
        else:
            self.passed = True

    @property
    def is_odd(self) -> bool:
        """The assumption does not hold for this case."""
        return self.failed or bool(self.shown & self.cleared) or (self.backed and self.passed)

    @property
    def sole(self) -> int:
        """The one detector that was ever reported, if nothing else was."""
        return self.shown if self.shown.bit_count() == 1 and not self.backed else 0

    @property
    def unclear(self) -> int:
        """The detectors that may still hide behind those that were shown."""
        return self.everyone & ~self.shown & ~self.cleared

    @property
    def unspared(self) -> int:
        """The detectors that no removal has yet shown the case to do without."""
        return self.everyone & ~self.spared & ~self.sole if self.shown or self.backed else 0

    @property
    def awaits_quiet_run(self) -> bool:
        return bool(self.shown) and bool(self.unclear or not (self.passed or self.backed))
