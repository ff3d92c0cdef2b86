"""The scratch folder of one run: a snapshot of the project, and a copy of it for each trial under way."""

import itertools
import queue
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from rulerent.workspace.copy import Copy
from rulerent.workspace.environment import base_environment, sandbox_for
from rulerent.workspace.files import shows_use
from rulerent.workspace.layout import Edits, Layout
from rulerent.workspace.listings import Lister, hold_little, lister_in
from rulerent.workspace.process import Finished, Runner
from rulerent.workspace.reach import Reach
from rulerent.workspace.room import check_room
from rulerent.workspace.sandbox import Sandbox
from rulerent.workspace.snapshot import Snapshot
from rulerent.workspace.sources import text_of, with_helpers
from rulerent.workspace.temporary import temporary_folder
from rulerent.workspace.toolchain import Toolchain

T = TypeVar("T")

_ROUNDS_BY_LEVEL = 4
_ROUNDS_BY_FOLDER = 32
"""So many times the snapshot grows by a level, and up to here by whole folders. Then it takes all."""


class Workspace:
    _snapshot: Snapshot
    _reach: Reach
    _toolchain: Toolchain

    def __init__(
        self,
        project: Path,
        folder: Path,
        under_test: Collection[str],
        skip: Collection[str],
        commands: Collection[str] = (),
        sandboxed: bool = False,
    ) -> None:
        self.project, self.sandboxed = project, sandboxed
        self._sandbox: Sandbox | None = None
        self.runner = Runner()
        self._folder, self._layout = (
            folder,
            Layout(project, folder.parent, under_test, skip, confined=sandboxed),
        )
        self._idle = {hollow: queue.SimpleQueue[Copy]() for hollow in (False, True)}
        self._under_test, self._commands = under_test, commands
        self._excused: dict[frozenset[str], bool] = {}
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._rounds = 0
        self._checked: set[Hashable] = {None}
        self.environment: dict[str, str] = {}

    def edit(self, edits: Edits) -> None:
        """Makes the copies differ from the project. It has no effect once the snapshot is taken."""
        self._layout.edit(edits)

    def prepare(self) -> None:
        """Takes the snapshot, once. A policy that starts no program does without."""
        with self._lock:
            if self.environment:
                return
            bin_folder = self._folder / "bin"
            bin_folder.mkdir(exist_ok=True)
            if self.sandboxed:
                self._sandbox = sandbox_for(self.project, bin_folder, self.runner)
            sees_use = shows_use(self._folder)
            whole = not (sees_use and self._layout.is_large())
            self._snapshot = Snapshot(self._layout, self._folder / "snapshot", whole)
            self._reach = Reach(self._snapshot, sees_use)
            self.environment = base_environment(self.project, bin_folder, self.runner, self._sandbox)
            self._toolchain = Toolchain(self.environment, bin_folder)

    def fingerprint(self, ignoring: Collection[str]) -> str:
        """Of the tree as it was copied at the start, without these files. `reached` holds the rest."""
        self.prepare()
        return self._reach.fingerprint(ignoring)

    def reached(self) -> Mapping[str, str]:
        """The digest of each thing outside the fingerprint that a trial has touched."""
        return self._reach.reached() if self.environment else {}

    def note_read(self, paths: Iterable[str]) -> None:
        """These ignored files were read by a trial that ran elsewhere."""
        self.prepare()
        self._reach.note(paths, ())

    def digest_of(self, name: str) -> str:
        """Today's digest for a name that `reached` gave, in this run or an earlier one."""
        self.prepare()
        return self._reach.digest_of(name)

    def toolchain(self, commands: Sequence[str], env: Mapping[str, str], sources: Iterable[bytes]) -> str:
        self.prepare()
        texts = [*commands, *env.values(), *(source.decode(errors="replace") for source in sources)]
        return self._toolchain.digest(commands, env, "\n".join(self._with_helpers(texts)))

    def is_whole(self) -> bool:
        """Whether the fingerprint covers every folder."""
        self.prepare()
        return "deferred" not in self._snapshot.start.values()

    def environment_in(self, copy: Copy) -> dict[str, str]:
        return self.environment | {"HOME": str(copy.home), "TMPDIR": str(copy.tmp), "PWD": str(copy.root)}

    def run(
        self, copy: Copy, argv: Sequence[str], stdin: bytes, cwd: Path, env: Mapping[str, str], timeout: float
    ) -> Finished:
        """The one way to run a policy's program to its end."""
        if self._sandbox is None:
            return self.runner.run(argv, stdin, cwd, env, timeout)
        copy.marks.touch()
        return self._sandbox.run(argv, stdin, cwd, env, timeout, (copy.root, copy.home, copy.tmp, copy.marks))

    def complete(self) -> None:
        """From now on no folder is deferred."""
        self.prepare()
        if self._snapshot.deferred:
            self._snapshot.open(self._snapshot.deferred, whole=True)

    def attempt(self, work: Callable[[Copy], T], thorough: bool, topic: Hashable = None) -> T:
        """What `work` gives in a whole copy. It is done again whenever it has met a deferred folder.

        The first work on a `topic`, and any that may have walked, is also done with empty folders in place
        of the links. That catches programs such as `find`, which see a link and leave no trace on it.
        """
        self.prepare()
        self._reach.reopen()
        copy = self._take()
        while True:
            try:
                result = work(copy)
            except Exception:
                if not copy.met_deferred():
                    raise
                copy.wires.tripped |= copy.wires.listed
            check_room(self._folder)
            listed = self._clean(copy, thorough)
            if listed and not self._may_stay_deferred(listed):
                copy.wires.tripped |= listed
            is_doubtful = topic not in self._checked or (listed and self._lister != "imports")
            if copy.wires.deferred and not copy.wires.tripped and is_doubtful:
                copy.wires.tripped |= self._cross_check(copy, work, result, thorough)
            if not copy.wires.tripped:
                break
            self._grow(copy)
        if copy.wires.deferred:
            self._checked.add(topic)
        self._idle[copy.hollow].put(copy)
        return result

    def _with_helpers(self, texts: Iterable[str]) -> list[str]:
        return with_helpers(texts, self._snapshot.folder, self._snapshot.start)

    @cached_property
    def _lister(self) -> Lister:
        """In place of a command, a policy may name its settings file."""
        names = [*self._under_test, *self._commands]
        return lister_in(self._with_helpers([*names, *(text_of(self.project / name) for name in names)]))

    def _may_stay_deferred(self, listed: frozenset[str]) -> bool:
        if listed not in self._excused:
            self._excused[listed] = self._lister != "any" and not hold_little(self.project, listed)
        return self._excused[listed]

    def _cross_check(self, copy: Copy, work: Callable[[Copy], T], result: T, thorough: bool) -> set[str]:
        """The deferred folders on which the result may depend."""
        twin = self._take(hollow=True)
        is_same = work(twin) == result
        self._clean(twin, thorough)
        if entered := set(twin.wires.tripped):
            twin.wires.tripped.clear()
            twin.generation += 1
        self._idle[twin.hollow].put(twin)
        if is_same or entered:
            return entered
        # A result that differs each time says nothing about the stand-ins.
        is_steady = work(copy) == result
        self._clean(copy, thorough=True)
        return copy.wires.deferred if is_steady else set()

    def _grow(self, copy: Copy) -> None:
        with self._lock:
            self._rounds += not copy.wires.tripped.isdisjoint(self._snapshot.deferred)
            folders = self._snapshot.deferred if self._rounds > _ROUNDS_BY_FOLDER else copy.wires.tripped
            self._snapshot.open(folders, whole=self._rounds > _ROUNDS_BY_LEVEL)
        copy.wires.tripped.clear()
        copy.generation += 1
        copy.catch_up()

    def _take(self, hollow: bool = False) -> Copy:
        try:
            copy = self._idle[hollow].get_nowait()
        except queue.Empty:
            self.prepare()
            # Names of one length, for hooks that cut their messages short.
            base = self._folder / f"{next(self._numbers):04}"
            return Copy(self._snapshot, base, self.project.name or "project", self._reach.wanted, hollow)
        copy.catch_up()
        return copy

    def _clean(self, copy: Copy, thorough: bool) -> frozenset[str]:
        """Returns the deferred folders that the work has seen in a listing."""
        self._reach.take_in()
        # A link that was planted in a folder's place, and missed, would lead rulerent's own writes outside.
        copy.reset(thorough or self.sandboxed)
        self._reach.note(copy.wires.read, copy.wires.left_by)
        listed, copy.wires.listed = frozenset(copy.wires.listed), set()
        return listed


@contextmanager
def open_workspace(
    project: Path,
    under_test: Collection[str],
    skip: Collection[str] = (),
    commands: Collection[str] = (),
    sandboxed: bool = False,
) -> Iterator[Workspace]:
    with temporary_folder() as folder:
        yield Workspace(project, folder, under_test, skip, commands, sandboxed)
