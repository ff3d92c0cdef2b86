"""Locks between runs. The system lets go of one when its holder ends, however it ends."""

import sys
from typing import Literal

Claim = Literal["held", "busy", "unsupported"]


def lock(descriptor: int, *, wait: bool = False) -> Claim:
    """It lasts until the descriptor is closed. Windows, and some network disks, have no such locks."""
    if sys.platform == "win32":
        return "unsupported"
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return "busy"
    except OSError:
        return "unsupported"
    return "held"
