"""Turns trials into calls, and replies into marks."""

from collections.abc import Callable, Mapping, Sequence

from rulerent.core.digest import digest
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Mark, Unscored
from rulerent.core.reply import Answer, Reply
from rulerent.core.request import Request, Variant
from rulerent.corpus.probes import Probe, judge, numbered, split_numbered
from rulerent.experiments.calls import Call, Scheduler
from rulerent.experiments.calls.call import pile_digest
from rulerent.experiments.prose.trials import Marks, Trial
from rulerent.models.model import Model

Observer = Callable[[Trial, str, Mark, str], None]
"""Is told of each answer: the trial, the probe, the mark and the text."""


class ModelExaminer:
    def __init__(
        self,
        scheduler: Scheduler,
        model: Model,
        variant: Callable[[frozenset[str]], Variant],
        probes: Mapping[str, Probe],
        seed: int = 0,
        observe: Observer | None = None,
    ) -> None:
        """`variant` gives the pile without some rules. `probes` are by id."""
        self._scheduler, self._model, self._variant, self._probes = scheduler, model, variant, probes
        self._seed, self._observe = seed, observe
        whole = Request(variant(frozenset()), "")
        asks = sorted((name, probe.ask) for name, probe in probes.items())
        self._run = digest(model.fingerprint(whole), pile_digest(whole.pile), asks, seed)

    def marks(self, trials: Sequence[Trial], stage: str) -> list[Marks]:
        requests = [self._request(trial) for trial in trials]
        calls = [Call(self._model, request) for request in requests if isinstance(request, Request)]
        answers = iter(self._scheduler.ask(calls, stage))
        return [
            self._marks(trial, next(answers))
            if isinstance(request, Request)
            else (request,) * len(trial.probes)
            for trial, request in zip(trials, requests, strict=True)
        ]

    def remembered(self, name: str, value: list[list[str]]) -> list[list[str]]:
        key = digest(self._run, name)
        earlier = self._scheduler.store.choice(key, list[list[str]])
        if earlier is None and value:
            self._scheduler.store.keep_choice(key, value)
        return value if earlier is None else earlier

    def _request(self, trial: Trial) -> Request | Unscored:
        try:
            pile = () if trial.without is None else self._variant(trial.without)
        except MeasurementError as error:
            return Unscored("no-parse", str(error))
        probes = [self._probes[name] for name in trial.probes]
        return request_for(probes, pile, f"{self._seed}/{trial.draw}", reused=len(trial.without or ()) < 2)

    def _marks(self, trial: Trial, answer: Answer | None) -> Marks:
        if answer is None:
            return None
        probes = [self._probes[name] for name in trial.probes]
        parts: Sequence[Answer | None] = [answer] * len(probes)
        if isinstance(answer, Reply) and len(probes) > 1:
            parts = split_numbered(answer, [probe.ask for probe in probes])
        marks = []
        for probe, part in zip(probes, parts, strict=True):
            marks.append(judge(probe, part))
            if self._observe:
                self._observe(trial, probe.id, marks[-1], part.text if isinstance(part, Reply) else "")
        return tuple(marks)


def request_for(probes: Sequence[Probe], pile: Variant, draw: str = "", *, reused: bool = True) -> Request:
    ask = numbered([probe.ask for probe in probes]) if len(probes) > 1 else probes[0].ask
    return Request(pile, ask, draw, answers=len(probes), task=probes[0].task, reused=reused)
