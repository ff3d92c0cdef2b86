"""A verdict with its grounds, before the counts are put beside it."""

from typing import NamedTuple

from rulerent.core.effect import Arm
from rulerent.core.verdict import Verdict


class Conclusion(NamedTuple):
    verdict: Verdict
    reason: str | None
    note: str | None = None
    partners: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()


def undecided(note: str) -> Conclusion:
    return Conclusion(Verdict.UNMEASURED, "undecided", note)


def inconclusive(arm: Arm, where: str) -> Conclusion:
    reason = "model-error" if arm.errors > arm.indeterminate else "indeterminate"
    return Conclusion(
        Verdict.INCONCLUSIVE, reason, f"{arm.unscored} of {arm.asked} replies {where} were not scored"
    )


def passes(arm: Arm) -> str:
    return f"{arm.passed} of {arm.scored}"
