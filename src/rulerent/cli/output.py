"""Where a command's words go: results to stdout, progress and warnings to stderr."""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as RichProgress
from rich.text import Text

from rulerent.experiments.progress import Progress
from rulerent.reports.documents import FORMAT, Document
from rulerent.reports.layout import printable

_STEPS_A_LINE, _SECONDS_A_LINE = 500, 60


def show(as_json: bool, document: Document, lines: Iterable[Text]) -> None:
    for warning in document.get("warnings", ()):
        warn(warning)
    if as_json:
        print(json.dumps({"format": FORMAT, **document}, indent=2))
    elif lines := list(lines):
        Console(soft_wrap=True, highlight=False).print(Text("\n").join(lines))


def aside(lines: Iterable[Text]) -> None:
    Console(stderr=True, soft_wrap=True, highlight=False).print(Text("\n").join(lines))


@cache
def warn(warning: str) -> None:
    """Once, though it may come with the plan and again with the result."""
    say("warning", warning)


def say(kind: str, message: str) -> None:
    style = "bold red" if kind == "error" else "bold yellow"
    aside([Text.assemble((kind, style), ": ", printable(message))])


class _Bar:
    """A stage that begins again, as a sampled one does for each round, goes on counting."""

    def __init__(self, bar: RichProgress) -> None:
        self._bar = bar
        self._task = bar.add_task("starting", total=None)
        self._stage, self._steps = "", 0

    def begin(self, policy: str, stage: str, steps: int) -> None:
        self._bar.start()
        if (name := printable(f"{policy}: {stage}")) != self._stage:
            self._stage, self._steps = name, 0
            self._bar.reset(self._task, description=name)
        self._steps += steps
        self._bar.update(self._task, total=self._steps)

    def advance(self) -> None:
        self._bar.advance(self._task)


class _Lines:
    """A line for each stage, however many rounds it has, and now and then one for a long stage."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stage, self._done, self._steps, self._said_at = "", 0, 0, 0.0

    def begin(self, policy: str, stage: str, steps: int) -> None:
        if (name := printable(f"{policy}: {stage}")) == self._stage:
            self._steps += steps
        else:
            self._stage, self._done, self._steps = name, 0, steps
            self._say(str(steps))

    def advance(self) -> None:
        with self._lock:
            self._done += 1
            if self._done % _STEPS_A_LINE == 0 or time.monotonic() - self._said_at > _SECONDS_A_LINE:
                self._say(f"{self._done} of {self._steps}")

    def _say(self, count: str) -> None:
        self._said_at = time.monotonic()
        print(f"{self._stage} ({count})", file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    # It shows from the first stage on, so that it does not draw over a question.
    bar = RichProgress(*columns, console=Console(stderr=True), transient=True)
    try:
        yield _Bar(bar)
    finally:
        bar.stop()
