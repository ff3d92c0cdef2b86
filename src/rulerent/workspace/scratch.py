"""The scratch folder of one run: a snapshot of the project, and a copy of it for each trial under way."""

import itertools
import queue
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rulerent.workspace.copy import Copy, remove
from rulerent.workspace.environment import base_environment
from rulerent.workspace.process import Runner
from rulerent.workspace.snapshot import take_snapshot


class Workspace:
    def __init__(
        self, project: Path, folder: Path, under_test: Collection[str], skip: Collection[str]
    ) -> None:
        self.runner = Runner()
        self._folder = folder
        self._name = project.name or "project"
        self._idle: queue.SimpleQueue[Copy] = queue.SimpleQueue()
        self._numbers = itertools.count()
        take_snapshot(project, folder / "snapshot", under_test, skip)
        self.environment = base_environment(project, folder / "bin")

    @contextmanager
    def borrow(self, thorough: bool) -> Iterator[Copy]:
        try:
            copy = self._idle.get_nowait()
        except queue.Empty:
            # Names of one length, for hooks that cut their messages short.
            copy = Copy(self._folder / "snapshot", self._folder / f"{next(self._numbers):04}", self._name)
        yield copy
        copy.reset(thorough)
        self._idle.put(copy)


@contextmanager
def open_workspace(
    project: Path, under_test: Collection[str], skip: Collection[str] = ()
) -> Iterator[Workspace]:
    folder = Path(tempfile.mkdtemp(prefix="rulerent-")).resolve()
    try:
        yield Workspace(project, folder, under_test, skip)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        remove(folder)
