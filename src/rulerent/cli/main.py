"""Starts a command, and ends with an exit code whatever goes wrong.

It imports nothing of its own until it can catch Ctrl-C.
"""

import os
import sys
from collections.abc import Sequence

INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, it takes the process for its own."""
    try:
        from rulerent.workspace.interrupts import exit_on_stops, interrupt_on_stops

        interrupt_on_stops()
        status = _status(list(sys.argv[1:] if argv is None else argv))
        if argv is None:
            _drop_unwritable_output()
            exit_on_stops(status)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def _status(words: list[str]) -> int:
    from rulerent.cli.failure import report, tell
    from rulerent.workspace.interrupts import caused_by_interrupt

    try:
        from rulerent.cli.dispatch import run

        status = run(words)
        if sys.stdout:
            # A result that could not be written must not pass.
            sys.stdout.flush()
    except BrokenPipeError:
        return _BROKEN_PIPE
    except (Exception, KeyboardInterrupt) as error:
        if not caused_by_interrupt(error):
            return report(error, "--json" in words)
        tell("Interrupted. Your files are untouched.")
        return INTERRUPTED
    return status


def _drop_unwritable_output() -> None:
    """Python would try it once more as it ends, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
