"""The answers that a person should be able to read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rulerent.core.outcome import Mark, Unscored
from rulerent.core.probe import Probe
from rulerent.core.prose import Sample
from rulerent.experiments.probes.soundness import is_answer_to
from rulerent.experiments.prose.trials import Trial

_KEPT = 2
"""Different answers for each probe, arm and outcome."""


class Samples:
    def __init__(self, probes_of: Mapping[str, Sequence[str]]) -> None:
        self._probes_of = probes_of
        self._kept: dict[tuple[str, str, str | None, bool | None], dict[str, Sample]] = defaultdict(dict)
        self._probes: set[str] = set()
        self._texts: set[str] = set()
        self.answers = 0
        self.unscored: list[Sample] = []
        self.borderline: list[Sample] = []

    def observe(self, trial: Trial, probe: str, mark: Mark, text: str) -> None:
        sample = Sample(probe, self._arm(trial), mark, text)
        self.answers += 1
        if not isinstance(mark, Unscored):
            self._probes.add(probe)
            if len(self._texts) < 2:
                self._texts.add(text.strip())
        if isinstance(mark, Unscored):
            self.unscored.append(sample)
        elif mark.borderline:
            self.borderline.append(sample)
        passed = None if isinstance(mark, Unscored) else mark.passed
        rules: Iterable[str | None] = trial.without if trial.without and sample.arm == "without" else [None]
        for rule in rules:
            if len(kept := self._kept[probe, sample.arm, rule, passed]) < _KEPT:
                kept.setdefault(text, sample)

    def stock_text(self, probes: Iterable[Probe]) -> str | None:
        """An error message that came as every reply would pass each ban, and fail all else, with any pile."""
        if len(self._texts) != 1 or len(self._probes) < 3:
            return None
        [text] = self._texts
        # An agent may well end each task with the same word.
        return None if any(probe.task or is_answer_to(probe, text) for probe in probes) else text

    def of_rule(self, rule: str) -> tuple[Sample, ...]:
        return tuple(
            sample
            for probe in self._probes_of.get(rule, ())
            for arm, gone in (("with", None), ("without", rule), ("no-pile", None))
            for passed in (True, False, None)
            for sample in self._kept[probe, arm, gone, passed].values()
        )

    def _arm(self, trial: Trial) -> str:
        if not trial.without:
            return "no-pile" if trial.without is None else "with"
        asked = set(trial.probes)
        is_own = all(asked.intersection(self._probes_of.get(rule, ())) for rule in trial.without)
        return "without" if is_own and len(trial.without) <= len(asked) else "other"
