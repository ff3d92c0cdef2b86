"""The progress bar of a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as RichProgress

from rulerent.experiments.progress import Progress
from rulerent.reports.layout import printable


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


@contextmanager
def progress_bar() -> Iterator[Progress]:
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
