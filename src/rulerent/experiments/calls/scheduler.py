"""Answers calls from the store, and from the model once the user has said yes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from rulerent.core.digest import digest
from rulerent.core.plan import Plan, Spending
from rulerent.core.reply import Answer
from rulerent.experiments.calls.budget import Budget
from rulerent.experiments.calls.call import Call
from rulerent.experiments.calls.flight import Flight, Job
from rulerent.experiments.calls.health import Health
from rulerent.experiments.calls.terms import Terms
from rulerent.experiments.progress import Progress, Silent
from rulerent.models.model import Model
from rulerent.store.replies import ReplyStore


class Scheduler:
    def __init__(
        self,
        models: Sequence[Model],
        plan: Callable[[], Plan],
        terms: Terms,
        store: ReplyStore,
        progress: Progress,
    ) -> None:
        self.store = store
        self._models, self._plan, self._terms, self._progress = models, plan, terms, progress
        self._health = {id(model): Health(model) for model in models}
        self._budget = Budget(terms)
        self._drawn: Counter[str] = Counter()
        self._is_started = False

    @property
    def spending(self) -> Spending:
        return self._budget.spending

    def ask(self, calls: Sequence[Call], stage: str) -> list[Answer | None]:
        """Calls start in this order. None stands for one that a cap kept back; stored replies still come.

        Raises MeasurementError when a model does not answer at all, and InputError without the user's yes.
        """
        jobs = [self._job(call) for call in calls]
        if not self._is_started and self._to_send(jobs):
            self._start()
            # Another run may have paid for them while this one asked the user, or waited for its turn.
            for job in jobs:
                self._look_up(job)
        if new := self._to_send(jobs):
            self._progress.begin(", ".join(model.card.name for model in self._models), stage, len(new))
            Flight(self._health, self._budget, self.store, self._progress).run(new)
        return [job.answer for job in jobs]

    def require_answers(self) -> None:
        for health in self._health.values():
            health.require_answer()

    def _job(self, call: Call) -> Job:
        """A call that this run has made before gets a key of its own: one reply is never two samples."""
        name = call.key
        key = digest(name, self._drawn[name])
        self._drawn[name] += 1
        job = Job(Call(call.model, replace(call.request, seed=int(key[:12], 16))), key)
        self._look_up(job)
        return job

    def _look_up(self, job: Job) -> None:
        if job.key and job.answer is None and (stored := self.store.get(job.key)):
            job.answer = stored
            self._budget.stored += 1
            self._budget.heard(stored)
            self._health[id(job.call.model)].answered = job.call.request

    def _to_send(self, jobs: list[Job]) -> list[Job]:
        """Those without a reply, unless a cap bars the first."""
        new = [job for job in jobs if job.answer is None]
        if new and not self._budget.cap:
            self._budget.cap = self._budget.barred_by(new[0].call)
        return [] if self._budget.cap else new

    def _start(self) -> None:
        caps = self._terms.max_calls, self._terms.max_cost
        self._terms.obtain(
            replace(self._plan(), max_calls=caps[0], max_cost=caps[1], stored=self._budget.stored)
        )
        cards = [model.card for model in self._models]
        # In one order, or two studies could each wait for the model that the other has.
        for name in sorted({card.name for card in cards}):
            waiting = partial(self._progress.begin, f"{name} is in use", "waiting for another run to end", 1)
            self.store.claim(name, waiting)
        self.store.make_room(sum(card.concurrency for card in cards))
        for model in self._models:
            model.start()
        self._is_started = True


@contextmanager
def open_scheduler(
    root: Path | None,
    models: Sequence[Model],
    plan: Callable[[], Plan],
    terms: Terms,
    progress: Progress | None = None,
) -> Iterator[Scheduler]:
    """Replies are kept under `root`, or in memory if it is None. The models are closed at the end."""
    with ExitStack() as stack:
        store = ReplyStore(root)
        stack.callback(store.close)
        for model in models:
            stack.callback(model.close)
        scheduler = Scheduler(models, plan, terms, store, progress or Silent())
        yield scheduler
        scheduler.require_answers()
