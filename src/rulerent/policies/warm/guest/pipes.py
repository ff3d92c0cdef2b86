"""The pipes between the server and one fork."""

from __future__ import annotations

import os

REPORT = 200
"""A descriptor above those that a hook's own files get, and below the lowest usual limit."""
ORDER = 201


class Pipes:
    def __init__(self) -> None:
        stdin, stdout, stderr, report, order = (os.pipe() for _ in range(5))
        self.feeding, self.ordering = stdin[1], order[1]
        self.outputs = [stdout[0], stderr[0], report[0]]
        """The last carries the fork's report of what it compiled."""
        self.of_fork = {0: stdin[0], 1: stdout[1], 2: stderr[1], REPORT: report[1], ORDER: order[0]}
        """By the descriptor that each gets there."""
        self.all = (*stdin, *stdout, *stderr, *report, *order)
        self.pending = memoryview(b"")
        os.set_blocking(self.feeding, False)

    def begin(self, stdin: bytes) -> None:
        self.pending = memoryview(stdin)
        self.feed()

    def feed(self) -> None:
        try:
            self.pending = self.pending[os.write(self.feeding, self.pending) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self.pending = self.pending[:0]
        if not self.pending:
            os.close(self.feeding)

    def close(self) -> None:
        for end in self.outputs:
            os.close(end)
        if self.pending:
            os.close(self.feeding)
