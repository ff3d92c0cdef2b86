"""The warm processes of one policy: one for each command in each copy of the project."""

import resource
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rulerent.policies.warm.launch import NotForkable, script_of
from rulerent.policies.warm.server import Lessons, Server
from rulerent.policies.warm.stand_in import StandIn, stand_in_for
from rulerent.workspace.copy import Copy
from rulerent.workspace.process import MOST_RESIDENTS, Runner

Argv = tuple[str, ...]
Files = Mapping[str, bytes | None]

_OPEN_FILES = 10_240
"""Each warm process takes four. macOS starts with a limit of 256, and allows this many."""


@dataclass(frozen=True)
class Start:
    argv: Argv
    """A shell, `-c` and the command."""
    env: Mapping[str, str]


class Pool:
    """Any thread may call it, with a copy that the thread has borrowed."""

    def __init__(self, runner: Runner, original: Files, timeout: float) -> None:
        self._runner, self._original, self._timeout = runner, original, timeout
        self._stand_ins: dict[Argv, StandIn] = {}
        self._obstacles: dict[Argv, str] = {}
        self._lessons: dict[Argv, Lessons] = defaultdict(Lessons)
        self._servers: dict[tuple[Path, Argv], tuple[Server, int]] = {}

    def servers(self, copy: Copy, starts: Sequence[Start], files: Files) -> list[Server | str]:
        """For each command its server, or why it has none. `files` are in the copy before and after."""
        return [self._server(copy, start, files) for start in starts]

    def give_up(self, argv: Argv, why: str) -> None:
        self._obstacles.setdefault(argv, why)

    def _server(self, copy: Copy, start: Start, files: Files) -> Server | str:
        if start.argv in self._obstacles:
            return self._obstacles[start.argv]
        server = self._running(copy, start.argv)
        if server is None:
            try:
                server = self._start(copy, start)
            except NotForkable as why:
                # The launcher may only have missed a folder. The trial is run again once that is copied.
                if not copy.met_deferred():
                    self.give_up(start.argv, str(why))
                return str(why)
            finally:
                copy.place(files)
            self._servers[copy.root, start.argv] = server, copy.generation
        stand_in = self._stand_ins[start.argv]
        if stand_in.script in files and not stand_in.suits(files[stand_in.script]):
            return "a variant changes how its script is started"
        return server

    def _running(self, copy: Copy, argv: Argv) -> Server | None:
        server, generation = self._servers.get((copy.root, argv), (None, 0))
        if server and generation != copy.generation:
            # It may have looked into a folder that was not yet copied.
            server.process.close()
        return server if server and server.process.is_open else None

    def _start(self, copy: Copy, start: Start) -> Server:
        _allow_open_files()
        copy.place(self._original)
        stand_in = self._stand_ins.get(start.argv) or self._plan(copy, start)
        copy.place({**self._original, stand_in.script: stand_in.text(copy.base)})
        # A launcher such as uv may print what it installs, the first time.
        for _ in range(2):
            server = Server(self._runner.keep(start.argv, copy.root, start.env), self._lessons[start.argv])
            if not (obstacle := server.obstacle(self._timeout)):
                break
            server.process.close()
        copy.reset(thorough=True)
        if obstacle:
            raise NotForkable(obstacle)
        return server

    def _plan(self, copy: Copy, start: Start) -> StandIn:
        stand_in = stand_in_for(copy.root, script_of(start.argv[-1], copy.root, start.env))
        if len(self._stand_ins.keys() - {start.argv}) >= MOST_RESIDENTS:
            raise NotForkable(f"only {MOST_RESIDENTS} commands of a policy are kept warm")
        return self._stand_ins.setdefault(start.argv, stand_in)


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(OSError, ValueError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard)
            )
