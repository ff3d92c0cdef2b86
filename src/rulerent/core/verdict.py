"""What can be said of a rule."""

from enum import StrEnum


class Verdict(StrEnum):
    LOAD_BEARING = "load-bearing"
    UNMEASURED = "unmeasured"
    BROKEN = "broken"
    INCONCLUSIVE = "inconclusive"


_ADVICE = {
    Verdict.LOAD_BEARING: "keep",
    Verdict.BROKEN: "investigate now",
    Verdict.INCONCLUSIVE: "fix the set-up",
    "no-case": "write a case",
    "redundant": "write a case that tells them apart, or keep one",
    "other-effect": "sharpen the label",
    "dead": "fix it",
    "model-default": "may be cut",
    "ignored": "rewrite it, or enforce it with a hook",
    "undecided": "sample more",
}


def advice(verdict: Verdict, reason: str | None) -> str:
    return _ADVICE[reason or "" if verdict is Verdict.UNMEASURED else verdict]
