"""Lets a worker's answers count only once it is shown to be like the others, and like this machine."""

import asyncio
import pickle
import uuid
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Outcome, Scored, answer
from rulerent.experiments.cluster import worker as remote
from rulerent.experiments.cluster.link import Link
from rulerent.experiments.cluster.messages import Job, Trial
from rulerent.experiments.cluster.tools import programs_among
from rulerent.experiments.shards.plan import differences
from rulerent.store.release import release_digest

_SAMPLES = 6
_REPEATS = 8
_OPENINGS = 5

Run = Callable[[Trial], Awaitable[Outcome]]


class _GoneError(Exception):
    """The worker, or its station."""


class Admission:
    def __init__(
        self, link: Link, job: Job, baselines: Sequence[Sequence[Trial]], run_here: Callable[[Trial], Outcome]
    ) -> None:
        """`baselines` has, for each policy, a trial of each case with nothing removed."""
        self.sweep = uuid.uuid4().hex
        self.stations: set[str] = set()
        """Those whose answers count."""
        self.tools: dict[str, str] = {}
        self._link, self._job, self._baselines = link, pickle.dumps(job), baselines
        self._run_here: Run = lambda trial: asyncio.to_thread(_unless_stopped, run_here, trial)
        self._programs_here = programs_among(job.words).keys()
        self._lacks_links = job.lacks_links
        self._first: str | None = None
        self._opened: set[str] = set()
        self._here: dict[tuple[str, str], asyncio.Future[Outcome]] = {}
        self._there: dict[tuple[str, str], tuple[str, Outcome]] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failures: Counter[str] = Counter()

    @property
    def knows_tools(self) -> bool:
        return self._first is not None

    async def admit(self, worker: str, *, trying: bool = True) -> None:
        """Ships the job, unless the worker has it. One that goes away meanwhile is simply not admitted.

        Without `trying`, it runs no trial and only compares the tools. A sweep from the cache needs no more.
        """
        async with self._locks[worker]:
            await self._link.check_versions(worker)
            station = (await self._link.ask(worker, remote.ask_station, self.sweep, [])).station
            try:
                if station is None or station not in self._opened:
                    station = await self._open(worker)
                if trying and station not in self.stations:
                    await self._require_same_answers(worker)
                    self.stations.add(station)
            except _GoneError:
                self._failures[worker] += 1
                if self._failures[worker] >= _OPENINGS and worker in await self._link.workers():
                    raise MeasurementError(
                        f"Worker {worker} cannot start rulerent's process, so nothing was measured. Its log "
                        "says why.",
                        slug="worker-failed",
                    ) from None

    async def _open(self, worker: str) -> str:
        reply = await self._link.ask(worker, remote.open_station, self.sweep, release_digest(), self._job)
        if reply.station is None:
            raise _GoneError
        self._require_same_tools(worker, reply.answer)
        self._opened.add(reply.station)
        return reply.station

    async def _require_same_answers(self, worker: str) -> None:
        # A script often lets a case pass in silence when something is missing, and any case may need it.
        may_lack = self._lacks_links or not self._programs_here <= self.tools.keys()
        thorough = may_lack and not self.stations
        for trials in self._baselines:
            for trial in trials if thorough else _sample(trials):
                await self._require_same_answer(worker, trial)

    def _require_same_tools(self, worker: str, tools: Mapping[str, str]) -> None:
        if self._first is None:
            self._first, self.tools = worker, dict(tools)
        elif changed := differences(self.tools, tools):
            raise MeasurementError(
                f"Workers {self._first} and {worker} differ in {changed}, which a policy may use, so their "
                "answers cannot be compared. Give every worker the same tools.",
                slug="machines-differ",
            )

    async def _require_same_answer(self, worker: str, trial: Trial) -> None:
        key, run_there = (trial.policy, trial.case.id), partial(self._run_on, worker)
        if key not in self._here:
            self._here[key] = asyncio.ensure_future(self._run_here(trial))
        got, usual = await run_there(trial), await self._here[key]
        other, run_other = "this machine", self._run_here
        if not isinstance(usual, Scored):
            # This machine need not have the policy's tools.
            name, usual = self._there.setdefault(key, (worker, got))
            other, run_other = f"worker {name}", partial(self._run_on, name)
        if answer(got) == answer(usual) or await _varies(run_there, trial, got):
            return
        if not await _varies(run_other, trial, usual, unless_gone=True):
            detail = "" if isinstance(got, Scored) else f" ({got.detail})"
            raise MeasurementError(
                f"Policy {trial.policy!r} answers {trial.case.file}:{trial.case.line} with {answer(usual)} "
                f"on {other}, and with {answer(got)}{detail} on worker {worker}, so nothing was measured. "
                "Give the workers what it needs: they get the project's folder and nothing else.",
                slug="machines-differ",
            )

    async def _run_on(self, worker: str, trial: Trial) -> Outcome:
        reply = await self._link.ask(worker, remote.ask_station, self.sweep, [trial])
        if reply.station is None:
            raise _GoneError
        outcome: Outcome = reply.answer[0].outcome
        return outcome


def _unless_stopped(run: Callable[[Trial], Outcome], trial: Trial) -> Outcome:
    """A trial that is stopped raises KeyboardInterrupt, which would end the event loop."""
    try:
        return run(trial)
    except KeyboardInterrupt:
        raise _GoneError from None


async def _varies(run: Run, trial: Trial, first: Outcome, unless_gone: bool = False) -> bool:
    """A flaky case says nothing about a machine. The sweep itself deals with it."""
    try:
        for _ in range(1 if answer(first) == "timeout" else _REPEATS):
            if answer(await run(trial)) != answer(first):
                return True
    except _GoneError:
        if not unless_gone:
            raise
    return False


def _sample(trials: Sequence[Trial]) -> list[Trial]:
    flagged = [trial for trial in trials if trial.case.label.wants_flag]
    passed = [trial for trial in trials if not trial.case.label.wants_flag]
    return flagged[:: max(1, len(flagged) // _SAMPLES)][:_SAMPLES] + passed[:1]
