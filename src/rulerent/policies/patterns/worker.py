"""The process in which patterns run, since a thread that is inside a regex cannot be stopped.

It is started by its path and imports nothing else of rulerent, so that it is ready at once. A request is the
dialect, the timeout, the texts and some jobs. Each job, a pattern with the texts to try it on, gets a reply.
Time is CPU time, so that a busy machine changes no verdict.
"""

import marshal
import resource
import runpy
import signal
import sys
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from time import process_time
from typing import Any

_TICK = 0.004
_SECONDS_A_CHARACTER = 1e-5
"""Several times what a slow but sound pattern takes."""
_CHARACTERS_A_CALL = 10
_GRACE = 1.0
_MEMORY = 2 << 30


class _TooSlow(Exception):
    pass


class _Pattern:
    """One match may take `timeout`, and all of them twice that, plus an allowance for the text."""

    def __init__(self, search: Callable[[str], object], timeout: float) -> None:
        self.search, self.limit, self.credit = search, timeout, 2 * timeout


class _Run:
    """One job. A timer looks at it now and then, so that the loop itself reads no clock."""

    def __init__(self, pattern: _Pattern, texts: Sequence[str], places: Sequence[int]) -> None:
        self._pattern, self._texts, self._places = pattern, texts, places
        self._hits, self._unknown = array("I"), array("I")
        self._at, self._seen, self._armed = 0, -1, False
        self._since = self._charged = process_time()

    def results(self) -> tuple[bytes, bytes]:
        pattern = self._pattern
        signal.signal(signal.SIGVTALRM, self._look)
        while self._at < len(self._places) and pattern.credit > 0:
            self._postpone_death()
            try:
                self._scan()
            except (_TooSlow, MemoryError):
                self._armed = False
                self._unknown.append(self._places[self._at])
                self._at += 1
                # It has had its long wait.
                pattern.limit = _TICK / 2
        signal.setitimer(signal.ITIMER_PROF, 0)
        self._unknown.extend(self._places[self._at :])
        return self._hits.tobytes(), self._unknown.tobytes()

    def _scan(self) -> None:
        search, texts, places, hit = self._pattern.search, self._texts, self._places, self._hits.append
        self._armed = True
        for self._at in range(self._at, len(places)):  # noqa: B020
            if search(texts[places[self._at]]):
                hit(places[self._at])
        self._armed = False
        self._at = len(places)

    def _look(self, *_: object) -> None:
        if not self._armed:
            return
        self._armed = False
        pattern, now = self._pattern, process_time()
        done = self._places[self._seen + 1 : self._at + 1]
        characters = sum(len(self._texts[place]) + _CHARACTERS_A_CALL for place in done)
        pattern.credit += characters * _SECONDS_A_CHARACTER - (now - self._charged)
        if self._at != self._seen:
            self._seen, self._since = self._at, now
        if now - self._since > pattern.limit or pattern.credit <= 0:
            self._charged = now
            raise _TooSlow
        self._postpone_death()
        self._charged, self._armed = process_time(), True

    def _postpone_death(self) -> None:
        """An engine that never lets the timer's handler run is ended with the process."""
        signal.setitimer(signal.ITIMER_PROF, max(self._pattern.limit, _GRACE))


def _compiled(
    engines: dict[str, Any], dialect: str, source: str, flags: str, timeout: float
) -> _Pattern | tuple[str, str]:
    signal.setitimer(signal.ITIMER_PROF, timeout + _GRACE)
    try:
        return _Pattern(engines["ENGINES"][dialect](source, flags), timeout)
    except engines["Refused"] as error:
        return "refused", str(error)
    except engines["Doubted"] as error:
        return "doubted", str(error)
    except MemoryError:
        return "doubted", "it is too large to compile"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _serve() -> None:
    engines = runpy.run_path(str(Path(__file__).with_name("engines.py")))
    patterns: dict[tuple[str, str], _Pattern | tuple[str, str]] = {}
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    while size := int.from_bytes(requests.read(8)):
        dialect, timeout, texts, jobs = marshal.loads(requests.read(size))
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)
        for source, flags, chosen in jobs:
            if (source, flags) not in patterns:
                patterns[source, flags] = _compiled(engines, dialect, source, flags, timeout)
            pattern = patterns[source, flags]
            places = range(len(texts)) if chosen is None else array("I", chosen)
            reply = marshal.dumps(
                _Run(pattern, texts, places).results() if isinstance(pattern, _Pattern) else pattern
            )
            # At once, so that the job which ends the process is known.
            replies.write(len(reply).to_bytes(8) + reply)
            replies.flush()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, signal.SIG_IGN)
    for number in (signal.SIGPROF, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGPROF, signal.SIGVTALRM))
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    _serve()
