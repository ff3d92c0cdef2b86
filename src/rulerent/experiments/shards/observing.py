"""Observes a share of a policy's cases, and more of them where a share cannot speak for itself."""

from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Scored, Unscored, answer
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.cache.sweeps import dropping_faults, settled
from rulerent.experiments.evidence import Evidence
from rulerent.experiments.methods import faithful_evidence, observations_of, observe
from rulerent.experiments.observations import Observations
from rulerent.experiments.shards.record import Sighting, Work
from rulerent.experiments.stored_observations import stored
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import Variant

_NEEDS_MORE_CASES = ("never-called", "baseline-failed", "copy-not-read")
_SAMPLES = 4


def observe_share(trials: Trials, assignment: Assignment, share: list[int]) -> Work:
    with dropping_faults(trials):
        if len(share) == len(assignment.cases):
            return Work([_whole(trials, observe(trials, assignment))])
        return Work(_sightings(trials, assignment, share), _samples(trials, assignment))


def _sightings(trials: Trials, assignment: Assignment, share: list[int]) -> list[Sighting]:
    places, evidence = _enough_evidence(trials, assignment, share)
    seen = observations_of(evidence, assignment)
    if len(places) == len(assignment.cases):
        return [_whole(trials, seen)]
    if len(seen.warnings) == 1 and _only_misses(evidence) and _flags_a_case(trials, assignment):
        seen = replace(seen, warnings=())
    sighting = _sighting(assignment, places, evidence, settled(trials, seen))
    if not _bears_on_all_cases(trials, seen):
        return [sighting]
    trials.start_over_plainly()
    return [sighting, _whole(trials, observe(trials, assignment))]


def _whole(trials: Trials, seen: Observations) -> Sighting:
    return Sighting(None, stored(settled(trials, seen)))


def _enough_evidence(trials: Trials, assignment: Assignment, share: list[int]) -> tuple[list[int], Evidence]:
    """Takes in other cases until the instrument is shown to work. Only the whole corpus shows that it fails.

    Another shard's proof would not do: on this machine, the command may read an installed file.
    """
    others = sorted(set(range(len(assignment.cases))).difference(share))
    borrowed = 0
    while True:
        places = sorted(share + others[:borrowed])
        try:
            narrowed = replace(assignment, cases=[assignment.cases[place] for place in places])
            return places, faithful_evidence(trials, narrowed)
        except MeasurementError as error:
            if error.slug not in _NEEDS_MORE_CASES or borrowed >= len(others):
                raise
        trials.start_over_plainly()
        borrowed = len(places) if not borrowed else 4 * borrowed


def _only_misses(evidence: Evidence) -> bool:
    """Then there is a warning that the policy flags no case."""
    outcomes = evidence.control.outcomes
    is_wanted = any(case.label.wants_flag for case in outcomes)
    return is_wanted and not any(outcome.decision.flags for outcome in outcomes.values())


def _flags_a_case(trials: Trials, assignment: Assignment) -> bool:
    cases = (case for case in assignment.cases if case.label.wants_flag and trials.policy.applies(case))
    return any(isinstance(got, Scored) and got.decision.flags for got in map(trials.again, cases))


def _bears_on_all_cases(trials: Trials, seen: Observations) -> bool:
    """Whether one sweep of everything would have treated the other cases otherwise, having seen this."""
    # Each warning of the search says that it gave up a short cut, on which other shards may still rely.
    has_given_up = bool(seen.warnings)
    # The other shards' caches may be as stale, without a case of theirs that shows it.
    has_dropped_cache = bool(trials.cache and trials.cache.warnings)
    has_met_chance = any(why.reason == "flaky" for why in seen.unscored)
    return has_given_up or has_dropped_cache or has_met_chance or _has_met_new_handler(trials)


def _has_met_new_handler(trials: Trials) -> bool:
    """Entering one counts as a crash only if no case at all enters it in the baseline."""
    new = trials.marks_met - (trials.usual_marks or frozenset())
    return any(
        mark in new and not guards_decision
        for file in (*trials.rules.files, *trials.rules.programs)
        for mark, (_, guards_decision) in file.handler_marks.items()
    )


def _sighting(
    assignment: Assignment, places: Sequence[int], evidence: Evidence, seen: Observations
) -> Sighting:
    outcomes = evidence.control.outcomes
    cases = {place: assignment.cases[place] for place in places if assignment.cases[place] in outcomes}
    failed_at = {
        rule.id: place
        for rule in seen.failures
        for place, case in reversed(cases.items())
        if isinstance(evidence.trials.known(case, rule), Unscored)
    }
    loudest = max(cases, key=lambda place: len(outcomes[cases[place]].complaints))
    return Sighting(
        list(places), stored(seen), failed_at, (len(outcomes[cases[loudest]].complaints), loudest)
    )


def _samples(trials: Trials, assignment: Assignment) -> dict[str, str]:
    """A machine that lacks a tool often lets everything pass, so cases to be flagged come first."""
    cases = [case for case in assignment.cases if trials.policy.applies(case)]
    cases = [case for case in cases if case.label.wants_flag] or cases
    chosen = cases[:: max(1, len(cases) // _SAMPLES)][:_SAMPLES]
    # A stored answer would say nothing of this machine as it is today.
    fresh = trials.afresh()
    outcomes = fresh.each("cases for all shards", lambda case: fresh.run(case, Variant()), chosen)
    trials.count += fresh.count
    return {case.id: answer(outcome) for case, outcome in zip(chosen, outcomes, strict=True)}
