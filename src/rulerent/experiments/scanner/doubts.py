"""What the baseline leaves in doubt: cases that are left out, refused rules, and annotations that miss."""

from rulerent.core.case import Label
from rulerent.core.outcome import Unscored
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import resting_on
from rulerent.experiments.scanner.runs import Runs
from rulerent.experiments.suspects import Suspects
from rulerent.policies.scanner.names import ends_in, own_name
from rulerent.policies.scanner.targets import target_of


def blind_spots(runs: Runs, assignment: Assignment) -> dict[Rule, Unscored]:
    """A rule with no regex to go by might act on any case that was left out."""
    control, found = runs.control, dict[Rule, Unscored]()
    if not control.left_out:
        return found
    suspects = Suspects(assignment.wanted, control, assignment.placeholders, False)
    for case in filter(control.left_out.__contains__, control.cases):
        only, matching = target_of(case).only, set(suspects.matching(case))
        for rule in assignment.wanted:
            if (rule in matching or not rule.patterns) and (not only or own_name(rule) in only):
                found.setdefault(rule, resting_on(case, control.left_out[case]))
    return found


def refused_rules(runs: Runs) -> dict[Rule, str]:
    ids = {one for outcome in runs.control.outcomes.values() for one in outcome.complaints}
    named = (runs.names.rules(one) for one in sorted(ids))
    return {rules[0]: "its engine reports an error in this rule" for rules in named if len(rules) == 1}


def annotation_warnings(runs: Runs) -> list[str]:
    """Any rule's finding satisfies `ruleid:`, so that a rule can be seen to be redundant. That is said."""
    unknown, covered = [], []
    for case, outcome in runs.control.outcomes.items():
        place = f"{case.file}:{case.line}"
        is_caught = case.label is Label.FLAG and outcome.decision.flags
        for name in target_of(case).about:
            if not runs.names.rules(name):
                unknown.append(f"{place}: no rule of policy {runs.trials.name!r} is named {name!r}.")
            elif is_caught and not any(ends_in(mark, name) for mark in outcome.marks):
                covered.append(f"{place}: this line counts as flagged, though not by {name}.")
    return [
        found[0] + (f" ({len(found)} such lines)" if len(found) > 1 else "")
        for found in (unknown, covered)
        if found
    ]
