"""Sends orders to the workers in batches, since a Dask task can cost more than a trial."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any

from rulerent.core.errors import MeasurementError
from rulerent.experiments.cluster import worker as remote
from rulerent.experiments.cluster.admission import Admission
from rulerent.experiments.cluster.link import Link
from rulerent.experiments.cluster.messages import Order

WORKERLESS_SECONDS = 20.0
LEASE_SECONDS = 15.0
_BATCHES_A_THREAD = 2
"""One runs while the other is on its way."""
_LOSSES = 5
_LOOK_SECONDS = 0.5

Waiting = tuple[Order, Future[Any]]


async def await_workers(link: Link) -> dict[str, int]:
    """Workers may be starting, or restarting."""
    deadline = time.monotonic() + WORKERLESS_SECONDS
    while not (workers := await link.workers()):
        if time.monotonic() > deadline:
            raise MeasurementError(
                f"The scheduler at {link.address} has had no worker for {WORKERLESS_SECONDS:g} s, so the "
                "sweep has no result. Start one with `dask worker`, and the same command resumes.",
                slug="no-workers",
            )
        await asyncio.sleep(_LOOK_SECONDS)
    return workers


class Dispatch:
    """Lives in one event loop."""

    def __init__(self, link: Link, admission: Admission) -> None:
        self.admission, self._link = admission, link
        self._pending: deque[Waiting] = deque()
        self._unanswered: set[Future[Any]] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._threads = self._under_way = 0
        self._has_begun = False
        self._failure: BaseException | None = None

    async def start(self) -> None:
        self._spawn(self._renew_leases())
        while not self.admission.knows_tools:
            workers = await await_workers(self._link)
            await asyncio.gather(*(self.admission.admit(one, trying=False) for one in workers))

    def add(self, order: Order, answer: Future[Any]) -> None:
        if self._failure:
            answer.set_exception(self._failure)
            return
        if not self._has_begun:
            self._has_begun = True
            self._spawn(self._begin())
        self._unanswered.add(answer)
        self._pending.append((order, answer))
        asyncio.get_running_loop().call_soon(self._send_batches)

    def end(self, failure: BaseException) -> None:
        """Whoever waits for an answer, now or later, gets the failure."""
        self._failure = self._failure or failure
        self._pending.clear()
        while self._unanswered:
            self._unanswered.pop().set_exception(self._failure)
        for task in self._tasks:
            task.cancel()

    def _send_batches(self) -> None:
        slots = _BATCHES_A_THREAD * self._threads
        while self._pending and self._under_way < slots:
            # Batches shrink with the queue, so that the workers end a stage together.
            batch = [self._pending.popleft() for _ in range(math.ceil(len(self._pending) / slots))]
            self._under_way += 1
            self._spawn(self._send(batch))

    async def _send(self, batch: list[Waiting]) -> None:
        answers = await self._answers([order for order, _ in batch])
        for (_, future), answer in zip(batch, answers, strict=True):
            self._unanswered.remove(future)
            future.set_result(answer)
        self._under_way -= 1
        self._send_batches()

    async def _answers(self, orders: list[Order]) -> list[Any]:
        """An order that was under way when its worker or station ended is run again. It has no outcome."""
        places: list[str | None] = []
        while not places or places.count(places[-1]) < _LOSSES:
            reply = await self._link.submit(remote.carry_out, self.admission.sweep, tuple(orders))
            if reply and reply.station in self.admission.stations:
                return list(reply.answer)
            places.append(reply.worker if reply else None)
            if reply:
                await self.admission.admit(reply.worker)
        raise MeasurementError(
            f"Trials of policy {orders[0].policy!r} were lost {_LOSSES} times, so the sweep has no result. "
            "See the workers' logs: they may be running out of memory.",
            slug="worker-failed",
        )

    async def _begin(self) -> None:
        """Admits the workers, and from then on keeps count of their threads."""
        while not self.admission.stations:
            await asyncio.gather(*map(self.admission.admit, await await_workers(self._link)))
        while True:
            self._threads = sum((await await_workers(self._link)).values())
            self._send_batches()
            await asyncio.sleep(_LOOK_SECONDS)

    async def _renew_leases(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 5)
            # Not awaited, so that one worker which does not answer costs the others nothing.
            self._spawn(
                self._link.tell_all(remote.ask_station, self.admission.sweep, [], seconds=LEASE_SECONDS)
            )

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.end(error)
