"""Puts the programs that rulerent starts in the charge of a keeper."""

import itertools
import os
import subprocess
import sys
import weakref
from contextlib import suppress

from rulerent.workspace import keeper

_SECRET = os.urandom(12).hex()
_NUMBERS = itertools.count()
_SECONDS_TO_END = 10


def run_name() -> str:
    """How the name starts that every program of this process bears."""
    return f"{_SECRET}.{os.getpid()}."


class Custody:
    def __init__(self, grace: float) -> None:
        name = f"{run_name()}{next(_NUMBERS)}."
        self.environment = {keeper.VARIABLE: name}
        keeper.tag_descendants()
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, name, str(grace)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            # Where rulerent is itself a program of another run, that run's keeper must spare this one.
            env={key: value for key, value in os.environ.items() if key != keeper.VARIABLE},
            start_new_session=True,
            bufsize=0,
        )
        self.end = weakref.finalize(self, _end, self._keeper, name)
        """Returns when all the programs have ended."""

    def hold(self, group: int) -> None:
        self._tell(group)

    def release(self, group: int) -> None:
        self._tell(-group)

    def _tell(self, number: int) -> None:
        assert self._keeper.stdin
        with suppress(OSError, ValueError):
            self._keeper.stdin.write(b"%+d\n" % number)


def _end(process: "subprocess.Popen[bytes]", name: str) -> None:
    assert process.stdin
    process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_END)
    if process.returncode != 0:
        process.kill()
        process.wait()
        keeper.end_strays(name)
