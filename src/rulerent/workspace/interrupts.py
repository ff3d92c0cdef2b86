"""Ctrl-C, and the signals that are treated as it is."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rulerent.core.errors import RulerentError

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_PATIENCE_SECONDS = 5
_AGAIN_SECONDS = 0.01


def interrupt_on_stops() -> None:
    """One that is ignored, as under `nohup`, stays so."""
    for stop in _STOPS:
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = _raise_again


def _raise_again(lost: "sys.UnraisableHookArgs") -> None:
    """An interrupt that lands in a finalizer would be printed, and the run would go on."""
    if isinstance(lost.exc_value, KeyboardInterrupt) and (stops := _interrupting()):
        threading.Timer(_AGAIN_SECONDS, _thread.interrupt_main, stops[:1]).start()
    else:
        sys.__unraisablehook__(lost)


def exit_on_stops(status: int) -> None:
    """For when all is done, and only Python's own ending is left to interrupt."""
    for stop in _interrupting():
        signal.signal(stop, lambda *_: os._exit(status))


def caused_by_interrupt(error: BaseException) -> bool:
    """An import, or the making of a class, wraps one in an error of its own."""
    if isinstance(error, RulerentError):
        return False
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in seen:
        seen.append(link)
        link = link.__cause__ or link.__context__
    return any(isinstance(one, KeyboardInterrupt) for one in seen)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a clean-up. An interrupt takes effect afterwards; or at once, when the work seems stuck."""
    deadline, deferred = time.monotonic() + _PATIENCE_SECONDS, []

    def defer(number: int, _: object) -> None:
        if time.monotonic() > deadline:
            raise KeyboardInterrupt
        deferred.append(number)

    stops = _interrupting() if threading.current_thread() is threading.main_thread() else []
    try:
        for stop in stops:
            signal.signal(stop, defer)
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.default_int_handler)
    if deferred:
        raise KeyboardInterrupt


def _interrupting() -> list[int]:
    return [stop for stop in _STOPS if signal.getsignal(stop) is signal.default_int_handler]
