"""Which commands work on which operating system."""

import sys
from argparse import Namespace

from rulerent.core.errors import MeasurementError

LOOKING = ("scan", "weigh", "explain", "rules", "init", "report")


def require_system(arguments: Namespace) -> None:
    """Measuring rests on process groups, file locks and a POSIX shell."""
    calibrates = getattr(arguments, "calibrate", False)
    if sys.platform == "win32" and (calibrates or arguments.command not in LOOKING):
        raise MeasurementError(
            f"`rulerent {arguments.command}{' --calibrate' * calibrates}` does not work on Windows. Install "
            f"rulerent in WSL (`wsl --install`), and run it there. These do work here: {', '.join(LOOKING)}.",
            slug="unsupported-system",
        )
