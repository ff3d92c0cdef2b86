"""Feeds a fork, and collects what it prints, under the limits that `workspace.process` sets for a process."""

# ruff: noqa: SIM105 (contextlib is a large import)

from __future__ import annotations

import os
import select
import time

from .pipes import Pipes

_POLL_SECONDS = 0.05
_SIGKILL = 9
GONE = "gone"
"""In place of a reason for stopping a fork: rulerent has gone."""


def watch(
    pid: int, pipes: Pipes, control: int, timeout: float, limit: int
) -> tuple[int, bytes, bytes, str | None, bytes]:
    """The status, both streams, why the fork was stopped if it was, and its report."""
    alarms = _alarms(pid)
    printed = {end: bytearray() for end in pipes.outputs}
    stdout, stderr, report = printed.values()
    open_ends, deadline = list(printed), time.monotonic() + timeout
    status: int | None = None
    cut, pause = None, _POLL_SECONDS / 1024
    while not cut and (open_ends or status is None):
        # Once the pipes have closed, the end is usually microseconds away.
        pause = pause if open_ends else min(pause * 2, _POLL_SECONDS)
        feeding = [pipes.feeding] if pipes.pending else []
        awaited = [control, *(open_ends or alarms)]
        ready, hungry, _ = select.select(awaited, feeding, [], _POLL_SECONDS if open_ends else pause)
        if control in ready:
            # Nothing is sent during a trial, so rulerent has gone.
            cut = GONE
            break
        # A child left in the background holds the pipes open, though the answer is complete.
        if status is not None and not ready:
            break
        if hungry:
            pipes.feed()
        for end in ready if open_ends else ():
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
    for alarm in alarms:
        os.close(alarm)
    status = _reap(pid, 0) if status is None else status
    return status or 0, bytes(stdout), bytes(stderr), cut, bytes(report)


def _alarms(pid: int) -> list[int]:
    """A descriptor that is ready once the process has ended, where the system has such."""
    try:
        return [os.pidfd_open(pid)]
    except (AttributeError, OSError):
        return []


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
