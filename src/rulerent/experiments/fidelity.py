"""Checks a sample of the trials that ran warm against plain processes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from rulerent.core.case import Case
from rulerent.core.digest import digest
from rulerent.core.outcome import FORKED, Outcome, Scored, answer
from rulerent.experiments.repeats import REPEATS_FOR_A_COIN
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import Variant

_OF_EACH_SORT = 2
_PLAIN_REPEATS = 3

Trial = tuple[Case, Variant]


def baseline_infidelity(trials: Trials) -> str | None:
    """The same check on the untouched policy, before any work is built on it."""
    return _check(trials, list(trials.ran_warm))


def infidelity(trials: Trials) -> str | None:
    """How a warm process answered otherwise than a plain one, if any did."""
    return _check(trials, [(case, variant) for case, variant in trials.ran_warm if variant.removed])


def why_not_warm(trials: Trials) -> str | None:
    """None if trials were forked. Otherwise the words that follow "since"."""
    starts = Counter(outcome.start for outcome in trials.ran_warm.values() if outcome.start)
    if FORKED in starts:
        return None
    if starts:
        return min(starts, key=lambda start: (-starts[start], start))
    return "it starts no process for a case" if trials.warm else "warm processes were off"


def _check(trials: Trials, candidates: Iterable[Trial]) -> str | None:
    sample = _sample(trials, candidates)
    found = trials.each("checking warm processes", lambda trial: _difference(trials, *trial), sample)
    return next(filter(None, found), None)


def _sample(trials: Trials, candidates: Iterable[Trial]) -> list[Trial]:
    """Of each answer and size of removal, those with the lowest hashes. New trials can only displace some."""
    sorts: dict[tuple[str, int], list[Trial]] = defaultdict(list)
    for trial in candidates:
        if (outcome := trials.ran_warm[trial]).start == FORKED:
            sorts[answer(outcome), min(len(trial[1].removed), 2)].append(trial)
    return [
        trial
        for (said, _), members in sorted(sorts.items())
        for trial in sorted(members, key=_rank)[: 1 if said == "timeout" else _OF_EACH_SORT]
    ]


def _rank(trial: Trial) -> str:
    case, variant = trial
    removed = sorted(rule.id for rule in variant.removed)
    return digest(case.id, removed, variant.watch_handlers, variant.watch_rules)


def _difference(trials: Trials, case: Case, variant: Variant) -> str | None:
    warm, plain = trials.ran_warm[case, variant], trials.run(case, variant, plain=True)
    views: tuple[Callable[[Outcome], object], ...] = (answer, _marks, _words)
    view = next((view for view in views if view(warm) != view(plain)), None)
    if view is None:
        return None
    # What differs among warm trials too is chance, which the sweep looks for by itself.
    repeats = 1 if answer(warm) == "timeout" else REPEATS_FOR_A_COIN
    if any(view(trials.run(case, variant)) != view(warm) for _ in range(repeats)):
        return None
    if all(view(trials.run(case, variant, plain=True)) == view(warm) for _ in range(_PLAIN_REPEATS)):
        return None
    if view is answer:
        return f"case {case.id} gave {answer(warm)} on a warm process and {answer(plain)} on a plain one"
    return f"case {case.id} ran otherwise on a warm process than on a plain one"


def _marks(outcome: Outcome) -> frozenset[str]:
    return outcome.marks if isinstance(outcome, Scored) else frozenset()


def _words(outcome: Outcome) -> object:
    return (outcome.output, outcome.complaints) if isinstance(outcome, Scored) else outcome.detail
