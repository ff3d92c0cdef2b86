"""Whether the policy reads a string as a regex. In a fixed string or a glob, a bar is only a bar."""

from rulerent.core.case import Case
from rulerent.core.outcome import Scored, answer
from rulerent.experiments.control import Control
from rulerent.experiments.parts.reach import Reach
from rulerent.experiments.parts.runs import Runs, Trial
from rulerent.syntax.alternatives.pattern import Pattern

_CASES_OF_A_KIND = 2


def is_regex(pattern: Pattern, reach: Reach, runs: Runs, control: Control) -> bool:
    if pattern.certain:
        return True
    first = [part for part in pattern.parts if not part.widens] or pattern.parts
    for trial in reach.acts.values():
        if runs.differ(trial, trial.without(first)):
            idle = trial.adding(*pattern.idle_additions(first))
            return answer(runs.outcome(idle)) == answer(runs.outcome(trial))
    # No case needs the string, so spoiling it would not show.
    if pattern.looks_like_regex:
        return True
    for case in _some_cases(control):
        outcome = runs.outcome(Trial(case).adding(pattern.greedy_addition))
        if case not in reach.acts and isinstance(outcome, Scored) and control.moved(case, outcome):
            return True
    return False


def _some_cases(control: Control) -> list[Case]:
    """A few for each decision and tool, since a rule may look at one tool alone, and push either way."""
    kinds: dict[object, list[Case]] = {}
    for case, usual in control.outcomes.items():
        tool = None if isinstance(case.input, str) else str(case.input.get("tool_name"))
        kinds.setdefault((usual.decision, tool), []).append(case)
    return [case for cases in kinds.values() for case in cases[:_CASES_OF_A_KIND]]
