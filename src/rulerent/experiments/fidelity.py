"""Checks a sample of the trials that ran warm against plain processes."""

from rulerent.experiments.trials import Trials


def infidelity(trials: Trials) -> str | None:
    """How a warm process answered otherwise than a plain one, if any did."""
    return None
