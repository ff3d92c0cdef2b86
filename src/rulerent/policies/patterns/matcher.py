"""Has the worker process run patterns, and starts another if one of them ends it."""

import marshal
import os
import selectors
import signal
import subprocess
import sys
import threading
import weakref
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Unscored
from rulerent.project.pattern_lists.entry import Regex
from rulerent.workspace.process import NO_FORK

_POLL_SECONDS = 0.05


class Job(NamedTuple):
    regex: Regex
    places: bytes | None = None
    """Which texts to try, as unsigned 32-bit numbers. None for all."""


@dataclass(frozen=True)
class Answer:
    hits: Sequence[int] = ()
    unknown: Sequence[int] = ()
    why: Unscored | None = None
    """Set if any is unknown."""
    refused: str | None = None
    doubted: str | None = None

    @property
    def is_silent(self) -> bool:
        return not (self.hits or self.why or self.refused or self.doubted)


class Matcher:
    def __init__(self, dialect: str, timeout: float, is_stopped: Callable[[], bool]) -> None:
        self._dialect, self._timeout = dialect, timeout
        abandoned = threading.Event()
        self._is_stopped = lambda: abandoned.is_set() or is_stopped()
        self.abandon = abandoned.set
        """Interrupts the threads that wait for answers, and all that come later."""
        self._too_slow = Unscored("timeout", f"its pattern gave no answer within {timeout:g} s")
        self._fatal: dict[Regex, Unscored] = {}
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    def answers(self, texts: Sequence[str], jobs: Sequence[Job]) -> list[Answer]:
        """May be called from several threads."""
        found: dict[int, Answer] = {}
        with self._lock:
            while due := [
                at for at, job in enumerate(jobs) if at not in found and job.regex not in self._fatal
            ]:
                found.update(zip(due, self._ask(texts, [jobs[at] for at in due]), strict=False))
        return [found.get(at) or self._unanswered(job, len(texts)) for at, job in enumerate(jobs)]

    def _ask(self, texts: Sequence[str], jobs: Sequence[Job]) -> list[Answer]:
        """The answers up to the job that ended the worker, if one did."""
        # A worker that is left half way through a request is of no further use.
        worker, self._worker = self._worker or _Worker(self._is_stopped), None
        answers: list[Answer] = []
        try:
            worker.send(
                (self._dialect, self._timeout, list(texts), [(*job.regex, job.places) for job in jobs])
            )
            while len(answers) < len(jobs):
                answers.append(self._answer(*worker.receive()))
            self._worker = worker
        except EOFError:
            self._fatal[jobs[len(answers)].regex] = self._cause_of_death(worker)
        finally:
            if self._worker is None:
                worker.end()
        return answers

    def _answer(self, first: bytes | str, second: Any) -> Answer:
        if isinstance(first, str):
            return Answer(refused=second) if first == "refused" else Answer(doubted=second)
        return Answer(array("I", first), array("I", second), self._too_slow if second else None)

    def _unanswered(self, job: Job, texts: int) -> Answer:
        unknown = range(texts) if job.places is None else array("I", job.places)
        return Answer(unknown=unknown, why=self._fatal[job.regex])

    def _cause_of_death(self, worker: "_Worker") -> Unscored:
        status, said = worker.last_words()
        if status == -signal.SIGPROF:
            return self._too_slow
        if -status in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS):
            return Unscored("crash", f"its pattern ended the engine, with signal {-status}")
        raise MeasurementError(
            f"The {self._dialect} engine ended with status {status} ({said}), so nothing was measured.",
            slug="engine-failed",
        )


class _Worker:
    def __init__(self, is_stopped: Callable[[], bool]) -> None:
        self._is_stopped, self._received = is_stopped, bytearray()
        pipe, script = subprocess.PIPE, str(Path(__file__).with_name("worker.py"))
        # With our own path, less the working folder: the project's files are not to be imported.
        path = os.pathsep.join(entry for entry in sys.path if entry and Path(entry) != Path.cwd())
        with NO_FORK:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", script],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env={**os.environ, "PYTHONPATH": path},
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._selector = selectors.PollSelector()
        self._selector.register(self._replies, selectors.EVENT_READ)
        self.end = weakref.finalize(self, _end, self._process)

    def send(self, request: Any) -> None:
        data = marshal.dumps(request)
        try:
            self._requests.write(len(data).to_bytes(8) + data)
            self._requests.flush()
        except BrokenPipeError:
            raise EOFError from None

    def receive(self) -> Any:
        return marshal.loads(self._read(int.from_bytes(self._read(8))))

    def last_words(self) -> tuple[int, str]:
        said = self._process.communicate()[1].decode(errors="replace")
        return self._process.returncode, "".join(said.strip().splitlines()[-1:]) or "it said nothing"

    def _read(self, size: int) -> bytes:
        while len(self._received) < size:
            if self._is_stopped():
                raise KeyboardInterrupt
            if self._selector.select(_POLL_SECONDS):
                if not (chunk := os.read(self._replies.fileno(), 1 << 16)):
                    raise EOFError
                self._received += chunk
        data = bytes(self._received[:size])
        del self._received[:size]
        return data


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        process.kill()
        process.communicate()
