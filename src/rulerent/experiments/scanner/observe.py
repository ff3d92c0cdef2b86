"""The stages of a scanner's sweep."""

from collections.abc import Callable, Mapping, Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored, Unscored, answer
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.control import flaky, require_answers
from rulerent.experiments.observations import Observations, Overlap
from rulerent.experiments.repeats import REPEATS_IN_DOUBT
from rulerent.experiments.scanner.doubts import annotation_warnings, blind_spots, refused_rules
from rulerent.experiments.scanner.instrument import check_instrument, check_other_files
from rulerent.experiments.scanner.runs import Runs
from rulerent.experiments.scanner.screening import Screening
from rulerent.experiments.trials import Trials
from rulerent.policies.scanner.engine import RUN_FAILED

_REPEATS = 2


def observe(trials: Trials, assignment: Assignment) -> Observations:
    runs = Runs(trials, assignment.cases)
    _forget_failed_run(runs)
    require_answers(trials, runs.control)
    check_instrument(runs)
    require_answers(trials, runs.control)
    runs.control.warnings += annotation_warnings(runs)
    if not assignment.wanted:
        return Observations(runs.control.record(trials.name), warnings=tuple(runs.control.warnings))

    unparsable = _unparsable(trials)
    wanted = [rule for rule in assignment.wanted if rule not in unparsable]
    if assignment.single and wanted:
        runs.without_each("removing the rule", ([rule] for rule in wanted))
        _repeat(runs, wanted, lambda _rule, _case: False)
        # One rule that loses a case has its verdict. Any other verdict depends on what the other rules do.
        if all(any(move.lost for move in _moves(runs, runs.alone(rule))) for rule in wanted):
            return _observations(runs, assignment, runs.alone, (), unparsable)

    rules = [rule for rule in trials.rules.rules if rule not in unparsable]
    screening = Screening(runs, rules)
    surprise = screening.surprise()
    if surprise:
        runs.control.warnings.append(f"Policy {trials.name!r} was swept exhaustively, since {surprise}.")
    if surprise or assignment.exhaustive:
        screening.remove_alone(rules if surprise else wanted, "removing each rule")
        screening.compare()
    _repeat(runs, () if assignment.single else wanted, screening.is_borne_out)
    require_answers(trials, runs.control)
    overlaps = screening.overlaps()
    acting = [rule for rule in rules if _moves(runs, screening.outcomes(rule))]
    check_other_files(runs, {rule.file for rule in (*acting, *(r for one in overlaps for r in one.cut))})
    return _observations(runs, assignment, screening.outcomes, overlaps, unparsable)


def _forget_failed_run(runs: Runs) -> None:
    """One case can bring down the run of others, which must get a new try once it is mended."""
    cache = runs.trials.cache
    if cache and any(why.detail.startswith(RUN_FAILED) for why in runs.control.left_out.values()):
        cache.shelf.drop()
        cache.is_whole = False


def _unparsable(trials: Trials) -> dict[Rule, str]:
    """Taking a whole rule out of a preset's list breaks the file only if it holds a YAML anchor."""
    errors = {
        rule: trials.rules.file_of(rule).syntax_error(rule)
        for rule in trials.rules.rules
        if not trials.rules.config.preset or "&" in rule.text
    }
    return {rule: error for rule, error in errors.items() if error}


def _repeat(runs: Runs, rules: Sequence[Rule], is_borne_out: Callable[[Rule, Case], bool]) -> None:
    """Repeats each change that only one run has shown, and the baseline of its case."""

    def doubted(rule: Rule) -> list[Case]:
        seen = runs.alone(rule).items()
        moved = [
            case
            for case, outcome in seen
            if isinstance(outcome, Scored) and runs.control.moved(case, outcome)
        ]
        return [case for case in moved if not is_borne_out(rule, case)]

    def repeat(rule: Rule) -> None:
        first = runs.alone(rule)
        for _ in range(REPEATS_IN_DOUBT if runs.control.wary else _REPEATS):
            cases = doubted(rule)
            for case, outcome in runs.again([rule], cases).items() if cases else ():
                if answer(outcome) != answer(first[case]):
                    runs.overrule(rule, case, flaky(first[case], outcome))
                    unsteady.add(case)

    unsteady: set[Case] = set()
    runs.steady([case for rule in rules for case in doubted(rule)], _REPEATS)
    runs.trials.each("repeating what counts", repeat, [rule for rule in rules if doubted(rule)])
    runs.steady(unsteady)


def _moves(runs: Runs, outcomes: Mapping[Case, Outcome]) -> list[Move]:
    return [
        Move(case, runs.control.outcomes[case].decision, outcome.decision)
        for case, outcome in outcomes.items()
        if isinstance(outcome, Scored) and runs.control.moved(case, outcome)
    ]


def _observations(
    runs: Runs,
    assignment: Assignment,
    outcomes_of: Callable[[Rule], Mapping[Case, Outcome]],
    overlaps: Sequence[Overlap],
    unparsable: Mapping[Rule, str],
) -> Observations:
    moves, failures = {}, {}
    for rule in assignment.wanted:
        outcomes = outcomes_of(rule)
        failed = next((one for one in outcomes.values() if isinstance(one, Unscored)), None)
        if rule in unparsable:
            failures[rule] = Unscored("no-parse", unparsable[rule])
        elif failed:
            failures[rule] = Unscored(failed.reason, f"without it: {failed.detail}")
        if found := _moves(runs, outcomes):
            moves[rule] = found
    return Observations(
        runs.control.record(runs.trials.name),
        moves,
        overlaps,
        failures,
        blind_spots(runs, assignment),
        refused_rules(runs),
        tuple(runs.control.warnings),
    )
