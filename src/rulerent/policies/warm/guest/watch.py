"""Feeds a fork, and collects what it prints, under the limits that `workspace.process` sets for a process."""

# ruff: noqa: SIM105 (contextlib is a large import)

from __future__ import annotations

import os
import select
import time

_POLL_SECONDS = 0.05
_SIGKILL = 9
_REPORT = 200
"""A descriptor above those that a hook's own files get, and below the lowest usual limit."""


class Pipes:
    def __init__(self, stdin: bytes) -> None:
        ends = [os.pipe() for _ in range(4)]
        self.feeding = ends[0][1]
        self.outputs = [read for read, _ in ends[1:]]
        """Standard output, standard error, and the fork's report of what it compiled."""
        self.of_fork = [ends[0][0], *(write for _, write in ends[1:])]
        self.pending = memoryview(stdin)
        os.set_blocking(self.feeding, False)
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

    def take_in_fork(self) -> int:
        """Puts them in the place of the server's own streams. Returns where the report goes."""
        for end, place in zip(self.of_fork, (0, 1, 2, _REPORT)):  # noqa: B905 (`strict` is new in 3.10)
            os.dup2(end, place, inheritable=place != _REPORT)
            os.close(end)
        self.close()
        return _REPORT

    def close(self) -> None:
        for end in self.outputs:
            os.close(end)
        if self.pending:
            os.close(self.feeding)


def watch(
    pid: int, pipes: Pipes, control: int, timeout: float, limit: int
) -> tuple[int, bytes, bytes, str | None, bytes]:
    """The status, both streams, why the fork was stopped if it was, and its report."""
    for end in pipes.of_fork:
        os.close(end)
    printed = {end: bytearray() for end in pipes.outputs}
    stdout, stderr, report = printed.values()
    open_ends, deadline = list(printed), time.monotonic() + timeout
    status: int | None = None
    cut, pause = None, _POLL_SECONDS / 1024
    while not cut and (open_ends or status is None):
        # Once the pipes have closed, the end is usually microseconds away.
        pause = pause if open_ends else min(pause * 2, _POLL_SECONDS)
        feeding = [pipes.feeding] if pipes.pending else []
        ready, hungry, _ = select.select(
            [control, *open_ends], feeding, [], _POLL_SECONDS if open_ends else pause
        )
        if control in ready:
            # Nothing is sent during a trial, so rulerent has gone.
            _kill(pid, status)
            os._exit(0)
        # A child left in the background holds the pipes open, though the answer is complete.
        if status is not None and not ready:
            break
        if hungry:
            pipes.feed()
        for end in ready:
            chunk = os.read(end, 1 << 16)
            printed[end] += chunk
            if not chunk:
                open_ends.remove(end)
        if status is None:
            status = _reap(pid, os.WNOHANG)
        if time.monotonic() > deadline:
            cut = "timeout"
        elif len(stdout) + len(stderr) > limit:
            cut = "flood"
    _kill(pid, status)
    pipes.close()
    status = _reap(pid, 0) if status is None else status
    return status or 0, bytes(stdout), bytes(stderr), cut, bytes(report)


def _reap(pid: int, how: int) -> int | None:
    ended, status = os.waitpid(pid, how)
    if not ended:
        return None
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _kill(pid: int, status: int | None) -> None:
    # A fork that has only just begun has no group of its own yet.
    if status is None:
        os.kill(pid, _SIGKILL)
    try:
        os.killpg(pid, _SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass
