"""Runs the hook in a fork, and ends as Python would."""

from __future__ import annotations

import _thread
import gc
import os
import sys

from . import memory, script, wire
from .pipes import ORDER, REPORT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

_GENERATOR: Any = type(letter for letter in "")
_WITHOUT_FINALIZER = frozenset((dict, list, set, tuple, type(lambda: None), type(len)))


def run(main: dict[str, Any]) -> None:
    """Waits for its trial. If this returns or raises, Python goes on to its usual end."""
    order = wire.receive(ORDER)
    if order is None:
        os._exit(0)
    os.close(ORDER)
    folder, variables, lessons, version = order
    os.setsid()
    os.chdir(folder)
    if variables:
        os.environ.update(variables)
    if lessons:
        memory.known.update(lessons)
    pid, path = os.getpid(), main["__file__"]
    try:
        exec(script.code_of(version, path), main)
    except SystemExit as stop:
        _finish(pid, stop.code)
        raise
    except BaseException:
        _hide_own_frames(main)
        gc.unfreeze()
        raise
    _finish(pid, 0)


def _finish(pid: int, status: object) -> None:
    """Taking every module apart costs more than most hooks do. It is skipped where nothing could show it."""
    if os.getpid() == pid:
        _report()
    status = 0 if status is None else status
    if isinstance(status, int) and 0 <= status < 256 and not _thread._count():
        atexit = sys.modules.get("atexit")
        if atexit:
            atexit._run_exitfuncs()
        if not _has_last_words() and _flush():
            os._exit(status)
    gc.unfreeze()


def _report() -> None:
    lessons, patterns = memory.lessons, memory.new_patterns()
    try:
        if lessons or patterns:
            wire.send(REPORT, (lessons, patterns))
    except (OSError, ValueError):
        # The hook closed the descriptor, or made a pattern of a type of its own. Nothing is learned.
        return


def _has_last_words() -> bool:
    """Whether anything may yet run or print: a finalizer, or the buffer of a file or of C's."""
    if "ctypes" in sys.modules or "_cffi_backend" in sys.modules:
        return True
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        return True
    # These are the hook's own objects, since the server's are frozen.
    objects = gc.get_objects()
    mortal = {kind for kind in set(map(type, objects)) - _WITHOUT_FINALIZER if hasattr(kind, "__del__")}
    return bool(mortal) and not all(_is_spent(one) for one in objects if type(one) in mortal)


def _is_spent(thing: Any) -> bool:
    if type(thing) is _GENERATOR:
        return thing.gi_frame is None
    try:
        return type(thing).__module__ == "_io" and thing.closed
    except ValueError:
        return False


def _flush() -> bool:
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):
        return False
    return True


def _hide_own_frames(main: dict[str, Any]) -> None:
    """The traceback of an uncaught exception starts in the hook's script."""
    usual = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        # The first frame is that of the text which stood in for the script.
        trace = trace.tb_next if trace else None
        while trace and trace.tb_frame.f_globals is not main:
            trace = trace.tb_next
        sys.excepthook = usual
        usual(kind, error.with_traceback(trace), trace)

    sys.excepthook = show
