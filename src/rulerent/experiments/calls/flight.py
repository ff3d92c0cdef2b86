"""Sends one set of calls: many at once, each tried again while that is worth it."""

import queue
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from rulerent.core.reply import Answer, NoReply, Reply
from rulerent.experiments.calls.budget import Budget
from rulerent.experiments.calls.call import Call
from rulerent.experiments.calls.health import Health
from rulerent.experiments.progress import Progress
from rulerent.models.model import Model
from rulerent.store.replies import ReplyStore

_ATTEMPTS = 4
_WAITING = "waiting for the replies that are paid for; interrupt again to give them up"
_GRACE_SECONDS = 30
"""How long an interrupted run waits for the replies that it has already paid for."""
_GRACE_SECONDS_OF_A_TASK = 5
"""An agent goes on working, and spending, for as long as it is waited for."""


@dataclass(eq=False)
class Job:
    call: Call
    key: str | None
    """None for a control, whose reply is no sample."""
    attempts: int = 0
    alone: bool = False
    answer: Answer | None = None


@dataclass(frozen=True)
class _Ended:
    model: Model
    error: BaseException | None


class Flight:
    def __init__(
        self, health: Mapping[int, Health], budget: Budget, store: ReplyStore, progress: Progress
    ) -> None:
        """`health` is by the `id` of each model."""
        self._health, self._budget, self._store, self._progress = health, budget, store, progress
        self._events: queue.SimpleQueue[tuple[Job, Answer] | _Ended] = queue.SimpleQueue()
        self._waiting: deque[Job] = deque()
        self._threads: list[threading.Thread] = []
        self._running = 0

    def run(self, jobs: list[Job]) -> None:
        """Gives each job its answer. One that a cap kept back has none."""
        self._waiting.extend(jobs)
        try:
            while self._running or (self._waiting and not self._budget.cap):
                self._take_event(self._launch())
        except KeyboardInterrupt:
            if paid := sum(thread.is_alive() for thread in self._threads):
                # The same Ctrl-C may have ended the reader of a pipe.
                with suppress(OSError):
                    self._progress.begin("interrupted", _WAITING, paid)
            has_task = any(job.call.request.task for job in jobs)
            self._let_finish(_GRACE_SECONDS_OF_A_TASK if has_task else _GRACE_SECONDS)
            raise
        except Exception:
            self._let_finish(None)
            raise

    def _launch(self) -> float | None:
        """Starts what may start, in order. Returns the seconds until more may, if time is what it lacks."""
        while self._waiting and not self._budget.cap:
            model = self._waiting[0].call.model
            health = self._health[id(model)]
            if not health.has_room or not self._events.empty():
                return None
            if health.is_doubted and self._waiting[0].key is not None:
                self._waiting.appendleft(Job(Call(model, health.control()), None))
            if cap := self._budget.barred_by(self._waiting[0].call):
                # Calls in flight may yet cost less than was set aside for them.
                self._budget.cap = None if self._running else cap
                return None
            if (wait := health.resumes_at - time.monotonic()) > 0:
                return wait
            self._start(model, self._batch(model, health))
        return None

    def _batch(self, model: Model, health: Health) -> list[Job]:
        size = 1 if health.is_doubted else model.card.batch
        batch: list[Job] = []
        while len(batch) < size and self._waiting and self._waiting[0].call.model is model:
            if self._budget.barred_by(self._waiting[0].call):
                break
            job = self._waiting.popleft()
            job.attempts, job.alone = job.attempts + 1, not health.running
            self._budget.reserve(job.call)
            batch.append(job)
        return batch

    def _start(self, model: Model, batch: list[Job]) -> None:
        self._health[id(model)].running += 1
        self._running += 1
        # Here an interrupt ends the call at once, which suits only one that costs nothing.
        if model.card.concurrency == 1 and model.most_cost(batch[0].call.request) == 0:
            self._answer(model, batch)
        else:
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            self._threads.append(threading.Thread(target=self._answer, args=(model, batch), daemon=True))
            self._threads[-1].start()

    def _answer(self, model: Model, batch: list[Job]) -> None:
        open_jobs = dict(enumerate(batch))

        def deliver(index: int, answer: Answer) -> None:
            job = open_jobs.pop(index)
            if isinstance(answer, Reply) and job.key:
                self._store.put(job.key, answer)
                self._progress.advance()
            self._events.put((job, answer))

        try:
            model.answer([job.call.request for job in batch], deliver)
            assert not open_jobs, f"{model.card.name} left a request unanswered"
        except BaseException as error:
            self._events.put(_Ended(model, error))
        else:
            self._events.put(_Ended(model, None))

    def _take_event(self, timeout: float | None) -> None:
        if not self._running and timeout is None:
            return
        with suppress(queue.Empty):
            event = self._events.get(timeout=timeout)
            if not isinstance(event, _Ended):
                self._settle(*event)
                return
            self._health[id(event.model)].running -= 1
            self._running -= 1
            if event.error:
                raise event.error

    def _settle(self, job: Job, answer: Answer) -> None:
        health = self._health[id(job.call.model)]
        self._budget.settle(job.call, answer)
        if not isinstance(answer, NoReply):
            health.succeeded(job.call.request)
            job.answer = answer
            return
        health.failed(answer, alone=job.alone)
        if job.key and answer.fault == "passing" and job.attempts < _ATTEMPTS:
            # At the back, so that one request that always fails is not taken for a model that is down.
            self._waiting.append(job)
        elif job.key:
            job.answer = answer
            self._budget.failed += 1
            self._progress.advance()

    def _let_finish(self, seconds: float | None) -> None:
        deadline = None if seconds is None else time.monotonic() + seconds
        # An interrupt may have come before the last one was started.
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(None if deadline is None else max(deadline - time.monotonic(), 0))
