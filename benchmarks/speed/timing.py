"""What every speed benchmark shares: a figure, a stopwatch, and the real command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    """Both sides, with their units: "4.1 s against 612 s for the plain loop"."""
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        is_low = self.at_least is not None and self.value < self.at_least
        return not is_low and (self.at_most is None or self.value <= self.at_most)


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak memory of its largest process."""
    stdout: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def rulerent(project: Path, *arguments: str) -> Run:
    """Runs the command in a new process, with a HOME of its own. It must succeed."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as stdout:
        command = [sys.executable, "-m", "rulerent", *arguments]
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=project, env={**os.environ, "HOME": home}, stdout=stdout)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command, stdout.read())
        return Run(seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)), stdout.read())


def median_run(project: Path, *arguments: str, runs: int) -> Run:
    ordered = sorted((rulerent(project, *arguments) for _ in range(runs)), key=lambda run: run.seconds)
    return ordered[runs // 2]
