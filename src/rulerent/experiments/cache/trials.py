"""Serves trials from the cache. The nth asking gets the nth stored outcome, so repeats stay repeats."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored, Unscored
from rulerent.experiments.cache.keys import case_key, variant_key
from rulerent.experiments.cache.shelf import Shelf
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.cache.verification import Verification
from rulerent.experiments.transient import is_transient
from rulerent.policies.policy import Variant

Run = Callable[[Sequence[Case]], Sequence[Outcome]]


class TrialCache:
    """Of one policy."""

    def __init__(self, shelf: Shelf, use: CacheUse) -> None:
        self.shelf, self.use = shelf, use
        self.is_whole = True
        """Every outcome so far was fit to keep."""
        self.warnings: list[str] = []
        self._verification = Verification() if use == "verify" else None
        self._lock = threading.Lock()
        self._turns: Counter[str] = Counter()
        self._variant_key = lru_cache(4096)(variant_key)
        if use == "refresh":
            shelf.drop()

    def outcomes(self, cases: Sequence[Case], variant: Variant, run: Run) -> list[Outcome]:
        """`run` is given the cases that the cache lacks."""
        if variant.removed or variant.sabotaged or variant.inserted:
            self.end_verification()
        keys = self._keys(cases, variant)
        known = {key: outcome for key in keys if (outcome := self._get(key))}
        verification = self._verification
        missing = {
            key: case for key, case in zip(keys, cases, strict=True) if verification or key not in known
        }
        fresh = dict(zip(missing, run(list(missing.values())) if missing else (), strict=True))
        if verification:
            for key, outcome in fresh.items():
                verification.add(missing[key], key, known.get(key), outcome)
        self._keep({key: outcome for key, outcome in fresh.items() if key not in known})
        known |= fresh
        return [known[key] for key in keys]

    def at_most(self, name: str, number: int) -> int:
        """No more than an earlier sweep chose, so that a new case does not bring more trials of old ones."""
        earlier = self.shelf.get(name, int)
        if earlier is None or number < earlier:
            self.shelf.put({name: number})
            return number
        return earlier

    def start_over(self) -> None:
        self._turns.clear()
        self._verification = Verification() if self.use == "verify" else None

    def end_verification(self) -> None:
        """The baseline is complete."""
        with self._lock:
            verification, self._verification = self._verification, None
            if verification and (case := verification.stale_case()):
                self.shelf.drop()
                self._keep(verification.fresh)
                self.warnings.append(
                    f"{case.file}:{case.line} is answered otherwise than in an earlier sweep, though nothing "
                    "that the cache sees has changed. The cache was dropped."
                )

    def _keys(self, cases: Sequence[Case], variant: Variant) -> list[str]:
        keys = []
        with self._lock:
            for case in cases:
                trial = f"{self._variant_key(variant)} {case_key(case)}"
                self._turns[trial] += 1
                keys.append(f"{trial} {self._turns[trial]}")
        return keys

    def _get(self, key: str) -> Outcome | None:
        scored, unscored = self.shelf.get(key, tuple[Scored | None, Unscored | None]) or (None, None)
        return scored or unscored

    def _keep(self, outcomes: Mapping[str, Outcome]) -> None:
        lasting = {
            key: (outcome, None) if isinstance(outcome, Scored) else (None, outcome)
            for key, outcome in outcomes.items()
            if not is_transient(outcome)
        }
        self.is_whole &= len(lasting) == len(outcomes)
        if lasting:
            self.shelf.put(lasting)
