"""Keeps all that was observed of a policy, so that a rerun need not even retrace the search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from rulerent.core.errors import MeasurementError
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.cache.keys import sweep_key
from rulerent.experiments.observations import Observations
from rulerent.experiments.stored_observations import StoredObservations, restored, stored
from rulerent.experiments.transient import is_transient
from rulerent.experiments.trials import Trials

_FAULTS_OF_SET_UP = ("baseline-failed", "copy-not-read")


def remembered(trials: Trials, assignment: Assignment, observe: Callable[[], Observations]) -> Observations:
    """What an earlier sweep saw of this very assignment, or else what `observe` sees."""
    cache = trials.cache
    if cache is None:
        return observe()
    key = sweep_key(assignment)
    if cache.use == "trust" and (found := cache.shelf.get(key, tuple[int, StoredObservations])):
        with suppress(LookupError, ValueError):
            seen = restored(found[1], assignment)
            trials.cached += found[0]
            return seen
    before = trials.count + trials.cached
    with dropping_faults(trials):
        seen = observe()
    # Where no rule was removed, nothing has ended it yet.
    cache.end_verification()
    # In process, a crash is the engine's and not the policy's: it may have run out of memory.
    has_crashed = not trials.policy.runs_program and any(why.reason == "crash" for why in seen.unscored)
    if cache.is_whole and not has_crashed and not any(map(is_transient, seen.unscored)):
        cache.shelf.put({key: (trials.count + trials.cached - before, stored(seen))})
    return settled(trials, seen)


@contextmanager
def dropping_faults(trials: Trials) -> Iterator[None]:
    """The remedy for these may be one that no key sees, and must not be met with the old answer."""
    try:
        yield
    except MeasurementError as error:
        if trials.cache and error.slug in _FAULTS_OF_SET_UP:
            trials.cache.shelf.drop()
        raise


def settled(trials: Trials, seen: Observations) -> Observations:
    """With the cache's warnings. What chance has touched is not kept."""
    if trials.cache is None:
        return seen
    if any(why.reason == "flaky" for why in seen.unscored):
        trials.cache.shelf.drop()
    return replace(seen, warnings=[*seen.warnings, *trials.cache.warnings, *trials.cache.shelf.warnings])
