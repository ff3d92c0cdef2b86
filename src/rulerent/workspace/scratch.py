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
        self.project = project
        self.runner = Runner()
        self._folder, self._under_test, self._skip = folder, under_test, skip
        self._idle: queue.SimpleQueue[Copy] = queue.SimpleQueue()
        self._numbers = itertools.count()
        self.environment: dict[str, str] = {}

    def prepare(self) -> None:
        """Takes the snapshot, once. A policy that starts no program does without."""
        if not self.environment:
            take_snapshot(self.project, self._folder / "snapshot", self._under_test, self._skip)
            self.environment = base_environment(self.project, self._folder / "bin")

    @contextmanager
    def borrow(self, thorough: bool) -> Iterator[Copy]:
        try:
            copy = self._idle.get_nowait()
        except queue.Empty:
            self.prepare()
            # Names of one length, for hooks that cut their messages short.
            base = self._folder / f"{next(self._numbers):04}"
            copy = Copy(self._folder / "snapshot", base, self.project.name or "project")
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
