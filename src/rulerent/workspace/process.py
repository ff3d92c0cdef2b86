"""Runs a command in its own process group, with a limit on time and on output."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from rulerent.workspace.custody import Custody
from rulerent.workspace.interrupts import uninterrupted
from rulerent.workspace.keeper import signal_group

OUTPUT_LIMIT = 4 << 20
MOST_RESIDENTS = 8
"""For each working folder."""
_POLL_SECONDS = 0.05
_SECONDS_TO_LEAVE = 2

NO_FORK = threading.RLock()
"""Held while a script is written. A child forked then would keep it open, and it could not be executed."""

Cut = Literal["timeout", "flood"]
Watch = Callable[[bytes], bool]
"""Is given each line of stdout as it comes, and tells whether the process is to be ended there."""


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    cut: Cut | None = None
    """Why it was stopped, if it did not end by itself."""


class Resident:
    """A process that stays, to be talked to. It must end when its input does, as when rulerent is killed."""

    def __init__(self, process: "subprocess.Popen[bytes]", custody: Custody) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._custody = process, custody
        self._input, self._output, self._errors = process.stdin, process.stdout, process.stderr
        os.set_blocking(self._errors.fileno(), False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._reading = threading.Lock()

    @property
    def is_open(self) -> bool:
        return not self._input.closed

    def write(self, data: bytes) -> None:
        """That the process has gone shows at the next read."""
        pending = memoryview(data)
        with suppress(OSError, ValueError):
            while pending:
                pending = pending[self._input.write(pending) :]

    def read(self, deadline: float) -> bytes:
        """Empty at the deadline, and once the process has gone."""
        with self._reading:
            if self._output.closed or not self._selector.select(deadline - time.monotonic()):
                return b""
            return os.read(self._output.fileno(), 1 << 16)

    def has_complained(self) -> bool:
        with self._reading:
            return not self._errors.closed and bool(self._errors.read(1))

    def close(self) -> None:
        if not self.is_open:
            return
        self._input.close()
        # It ends its own children first, which are in other groups.
        self.read(time.monotonic() + _SECONDS_TO_LEAVE)
        _signal(self._process, signal.SIGKILL)
        self._custody.release(self._process.pid)
        self._process.wait()
        with self._reading:
            self._selector.close()
            self._output.close()
            self._errors.close()


class Runner:
    """Owns the processes that it starts, from any thread. None outlives it, even if rulerent is killed."""

    def __init__(self, *, grace: float = 0, output_limit: int = OUTPUT_LIMIT) -> None:
        """`grace` is the seconds a process gets to end its own children, which may be in other groups."""
        self._grace, self._output_limit = grace, output_limit
        self._running: set[subprocess.Popen[bytes]] = set()
        self._residents: dict[Path, list[Resident]] = {}
        self._lock = threading.Lock()
        self._stopped = False
        self._custody: Custody | None = None

    @property
    def stopped(self) -> bool:
        return self._stopped

    def run(
        self,
        argv: Sequence[str],
        stdin: bytes,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        watch: Watch | None = None,
        pass_fds: Sequence[int] = (),
    ) -> Finished:
        with self._lock:
            custody = self._open_custody()
        with _start(argv, cwd, env, custody, pass_fds) as process:
            try:
                with self._lock:
                    self._running.add(process)
                    if self._stopped:
                        raise KeyboardInterrupt
                deadline = time.monotonic() + timeout
                stdout, stderr, cut = _exchange(process, stdin, deadline, self._output_limit, watch)
            finally:
                # Also after a normal end: a hook may have left children behind.
                self._end([process])
                custody.release(process.pid)
                with self._lock:
                    self._running.discard(process)
        if self._stopped:
            raise KeyboardInterrupt
        return Finished(
            process.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace"), cut
        )

    def keep(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Resident:
        """Where there are too many in this folder, the oldest goes. One thread at a time uses a folder."""
        with self._lock:
            custody = self._open_custody()
            residents = [one for one in self._residents.get(cwd, ()) if one.is_open]
            if len(residents) >= MOST_RESIDENTS:
                residents.pop(0).close()
            self._residents[cwd] = [*residents, Resident(_start(argv, cwd, env, custody), custody)]
            return self._residents[cwd][-1]

    def stop(self) -> None:
        """Ends all that run and all that they have left behind. None is started from now on."""
        with uninterrupted(), self._lock:
            self._stopped = True
            self._end(list(self._running))
            for residents in self._residents.values():
                for resident in residents:
                    resident.close()
            if self._custody:
                self._custody.end()

    def _open_custody(self) -> Custody:
        if self._stopped:
            raise KeyboardInterrupt
        if self._custody is None:
            with NO_FORK:
                self._custody = Custody(self._grace)
        return self._custody

    def _end(self, processes: Sequence["subprocess.Popen[bytes]"]) -> None:
        warned = [process for process in processes if self._grace and process.poll() is None]
        deadline = time.monotonic() + self._grace
        try:
            for process in warned:
                _signal(process, signal.SIGTERM)
            for process in warned:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(deadline - time.monotonic(), 0))
        finally:
            for process in processes:
                _signal(process, signal.SIGKILL)


def _start(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], custody: Custody, pass_fds: Sequence[int] = ()
) -> "subprocess.Popen[bytes]":
    pipe, env = subprocess.PIPE, {**env, **custody.environment}
    with NO_FORK:
        process = subprocess.Popen(
            argv,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=cwd,
            env=env,
            start_new_session=True,
            bufsize=0,
            pass_fds=pass_fds,
        )
    custody.hold(process.pid)
    return process


def _signal(process: "subprocess.Popen[bytes]", number: int) -> None:
    """Its group. Once it has been reaped, a process with its number is a stranger, and its group is gone."""
    if process.returncode is None or not _exists(process.pid):
        signal_group(process.pid, number)


def _exists(pid: int) -> bool:
    try:
        os.getpgid(pid)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _exchange(
    process: "subprocess.Popen[bytes]", stdin: bytes, deadline: float, limit: int, watch: Watch | None
) -> tuple[bytearray, bytearray, Cut | None]:
    assert process.stdin and process.stdout and process.stderr
    stdout, stderr = bytearray(), bytearray()
    pending, watched = memoryview(stdin), 0
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map():
            if time.monotonic() > deadline:
                return stdout, stderr, "timeout"
            if len(stdout) + len(stderr) > limit:
                return stdout, stderr, "flood"
            # A child left in the background holds the pipes open, though the answer is complete.
            ended = process.poll() is not None
            ready = selector.select(_POLL_SECONDS)
            if ended and not ready:
                break
            for key, _ in ready:
                if key.data is None:
                    pending = _feed(process.stdin, pending)
                    if not pending:
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            while watch and (end := stdout.find(b"\n", watched) + 1):
                if watch(bytes(stdout[watched:end])):
                    return stdout, stderr, None
                watched = end
    try:
        process.wait(max(deadline - time.monotonic(), _POLL_SECONDS))
    except subprocess.TimeoutExpired:
        return stdout, stderr, "timeout"
    return stdout, stderr, None


def _feed(pipe: IO[bytes], pending: memoryview) -> memoryview:
    try:
        return pending[os.write(pipe.fileno(), pending) :]
    except BlockingIOError:
        return pending
    except BrokenPipeError:
        return pending[:0]
