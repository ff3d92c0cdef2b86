"""Forks that wait for their trial.

After each fork the server pays again for every page that it writes to. So it makes several in a row.
"""

from __future__ import annotations

import gc
import os

from . import fork
from .pipes import REPORT, Pipes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST = 8


def make(count: int, main: dict[str, Any]) -> list[tuple[int, Pipes]]:
    """Each one's process id and pipes. In a fork it runs the hook, and returns none if it returns."""
    batch = [Pipes() for _ in range(count)]
    every_end = [end for pipes in batch for end in pipes.all]
    spares = []
    # The collector of a fork then leaves these objects alone, so their pages need no copy.
    gc.freeze()
    for pipes in batch:
        pid = os.fork()
        if not pid:
            for place, end in pipes.of_fork.items():
                os.dup2(end, place, place < REPORT)
            for end in every_end:
                os.close(end)
            # From here, since to return first would free these objects, and so copy their pages.
            fork.run(main)
            return []
        spares.append((pid, pipes))
    for pipes in batch:
        for end in pipes.of_fork.values():
            os.close(end)
    return spares


def dismiss(spares: list[tuple[int, Pipes]]) -> None:
    """One ends by itself when no order can come, and so also when the server is killed."""
    for pid, pipes in spares:
        os.close(pipes.ordering)
        os.waitpid(pid, 0)
