"""Failures that say more of the machine than of the policy."""

import re

from rulerent.core.outcome import Outcome, Unscored
from rulerent.policies.failures import is_by_signal
from rulerent.workspace.room import SHORTAGE

_IN_A_SHELL = re.compile(r"exit status (?:129|130|137|143|153)\b")
"""How a shell tells that a signal from outside has ended its child."""


def is_transient(outcome: Outcome) -> bool:
    """A failure that a busy or full machine can cause, or one that shuts down. The next sweep tries again."""
    return isinstance(outcome, Unscored) and (
        outcome.reason in ("timeout", "flaky") or was_killed(outcome) or bool(SHORTAGE.search(outcome.detail))
    )


def was_killed(outcome: Outcome) -> bool:
    return isinstance(outcome, Unscored) and (
        is_by_signal(outcome) or bool(_IN_A_SHELL.match(outcome.detail))
    )
