"""Takes the place of a hook's script, imports the hook's libraries, and forks for each trial.

None of the hook's own code runs here. Each fork runs the script from its first line, as the file then stands.
"""

from __future__ import annotations

import _thread
import gc
import os
import sys

from . import fork, memory, watch, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REQUESTS, _REPLIES = 0, 1


def serve(main: dict[str, Any], usual_modules: set[str], libraries: list[str], scratch: str) -> None:
    """`main` holds the names of the script's module. Returns, or raises, only in a fork that ran the hook."""
    obstacle = _obstacle(scratch)
    for name in set(sys.modules) - usual_modules:
        del sys.modules[name]
    _import(libraries)
    obstacle = obstacle or _obstacle(scratch)
    wire.send(_REPLIES, obstacle)
    # A finder remembers the names in its folder, and the files of the copy come and go.
    for folder in [folder for folder in sys.path_importer_cache if _is_in(scratch, folder)]:
        del sys.path_importer_cache[folder]
    memory.install()

    while not obstacle and (request := wire.receive(_REQUESTS)):
        stdin, folder, variables, timeout, limit, lessons = request
        memory.known.update(lessons)
        _set_environment(variables)
        pipes = watch.Pipes(stdin)
        # The collector of a fork then leaves these objects alone, so their pages need no copy.
        gc.freeze()
        pid = os.fork()
        if not pid:
            fork.run(main, folder, pipes.take_in_fork())
            return
        status, stdout, stderr, cut, report = watch.watch(pid, pipes, _REQUESTS, timeout, limit)
        lessons, patterns = wire.unpacked(report) or ([], [])
        wire.send(_REPLIES, (status, stdout, stderr, cut, lessons))
        memory.learn_patterns(patterns)
    os._exit(0)


def _import(libraries: list[str]) -> None:
    try:
        for statement in libraries:
            exec(statement, {})
    except ImportError:
        # The hook meets the same error, and what it imports after that is unknown.
        return


def _set_environment(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if os.environ.get(name) != value:
            os.environ[name] = value


def _obstacle(scratch: str) -> str:
    """Why a fork of this process would not be like a new one. Empty if it would."""
    if sys.implementation.name != "cpython" or not hasattr(os, "fork"):
        return "its Python cannot fork"
    if _thread._count():
        return "its Python starts a thread before the hook runs"
    has_seed = os.environ.get("PYTHONHASHSEED", "").isdigit() and not sys.flags.ignore_environment
    if sys.flags.hash_randomization and not has_seed:
        return "its Python draws a new hash seed at each start"
    if _is_in(scratch, sys.prefix):
        return "its Python environment is made anew for each trial"
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name != "__main__" and isinstance(file, str) and _is_in(scratch, file):
            return f"its Python loads the project's own module {name!r} as a library"
    return ""


def _is_in(scratch: str, path: str) -> bool:
    return os.path.realpath(path).startswith(scratch + os.sep)
