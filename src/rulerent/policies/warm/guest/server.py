"""Takes the place of a hook's script, imports the hook's libraries, and forks for each trial.

None of the hook's own code runs here. Each fork runs the script from its first line, as the file then stands.
"""

from __future__ import annotations

import _thread
import os
import sys

from . import memory, script, spares, watch, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .memory import Lesson
    from .pipes import Pipes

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
    if obstacle or not _take_requests(main):
        os._exit(0)


def _take_requests(main: dict[str, Any]) -> bool:
    """Until rulerent has gone. In a fork that ran the hook, it returns True."""
    waiting: list[tuple[int, Pipes]] = []
    unseen: list[Lesson] = []
    count = 1
    while True:
        if not waiting:
            script.prepare()
            waiting, unseen, count = spares.make(count, main), [], min(2 * count, spares.MOST)
            if not waiting:
                return True
        request = wire.receive(_REQUESTS)
        if request is None:
            break
        stdin, folder, variables, timeout, limit, taught = request
        memory.known.update(taught)
        unseen += [lesson for lesson in taught if lesson[0][0] != script.KIND]
        pid, pipes = waiting.pop(0)
        changed = {name: value for name, value in variables.items() if os.environ.get(name) != value}
        version, own_lessons = script.as_it_stands(main["__file__"])
        pipes.begin(stdin)
        wire.send(pipes.ordering, (folder, changed, unseen, version))
        os.close(pipes.ordering)

        status, stdout, stderr, cut, report = watch.watch(pid, pipes, _REQUESTS, timeout, limit)
        if cut == watch.GONE:
            break
        lessons, patterns = wire.unpacked(report) or ([], [])
        wire.send(_REPLIES, (status, stdout, stderr, cut, own_lessons + lessons))
        if patterns:
            # Those that wait were made too early to have them.
            memory.learn_patterns(patterns)
            count = 1
    spares.dismiss(waiting)
    return False


def _import(libraries: list[str]) -> None:
    try:
        for statement in libraries:
            # Python shows a library's deprecation only to a script.
            exec(statement, {"__name__": "__main__"})
    except ImportError:
        # The hook meets the same error, and what it imports after that is unknown.
        return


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
