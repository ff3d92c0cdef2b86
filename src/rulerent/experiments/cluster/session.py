"""A sweep's use of a cluster, for threads that know nothing of event loops."""

import asyncio
import logging
import threading
import warnings
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from distributed.versions import VersionMismatchWarning

from rulerent.core.digest import digest
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Outcome
from rulerent.experiments.cluster import worker as remote
from rulerent.experiments.cluster.admission import Admission
from rulerent.experiments.cluster.dispatch import Dispatch, await_workers
from rulerent.experiments.cluster.link import Link
from rulerent.experiments.cluster.messages import Job, Order, Trial

T = TypeVar("T")
_CLOSING_SECONDS = 5


class Session:
    def __init__(self, address: str, loop: asyncio.AbstractEventLoop) -> None:
        self._link, self._loop = Link(address), loop
        self._dispatch: Dispatch | None = None

    def connect(self) -> int:
        """Returns the number of threads that the workers have."""
        self._wait(self._link.connect())
        return sum(self._wait(await_workers(self._link)).values())

    def ship(
        self, job: Job, baselines: Sequence[Sequence[Trial]], run_here: Callable[[Trial], Outcome]
    ) -> str:
        """Returns a hash of the workers' tools."""
        self._dispatch = Dispatch(self._link, Admission(self._link, job, baselines, run_here))
        self._wait(self._dispatch.start())
        return digest(self._dispatch.admission.tools)

    def ask(self, order: Order) -> Any:
        assert self._dispatch
        answer: Future[Any] = Future()
        self._loop.call_soon_threadsafe(self._dispatch.add, order, answer)
        return answer.result()

    def stop(self) -> None:
        """Lets go of every thread that waits for an answer."""
        if self._dispatch:
            stopped = MeasurementError("The sweep was stopped.", slug="stopped")
            self._loop.call_soon_threadsafe(self._dispatch.end, stopped)

    def close(self) -> None:
        self.stop()
        with suppress(TimeoutError):
            self._wait(self._close(), 2 * _CLOSING_SECONDS)

    async def _close(self) -> None:
        if self._dispatch:
            sweep = self._dispatch.admission.sweep
            await self._link.tell_all(remote.close_station, sweep, seconds=_CLOSING_SECONDS)
        await self._link.close()
        if rest := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in rest:
                task.cancel()
            await asyncio.wait(rest, timeout=1)

    def _wait(self, work: Coroutine[Any, Any, T], seconds: float | None = None) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(seconds)
        finally:
            future.cancel()


@contextmanager
def open_session(address: str) -> Iterator[Session]:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda loop, context: None)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    session = Session(address, loop)
    with _quiet():
        try:
            yield session
        finally:
            session.close()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what the sweep survives, or else reports in its own words."""
    levels = {
        log: log.level
        for log in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application"))
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", VersionMismatchWarning)
        for log in levels:
            log.setLevel(logging.CRITICAL + 1)
        try:
            yield
        finally:
            for log, level in levels.items():
                log.setLevel(level)
