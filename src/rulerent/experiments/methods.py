"""How each kind of policy is observed."""

from dataclasses import replace
from importlib import import_module

from rulerent.experiments.assignment import Assignment
from rulerent.experiments.control import measure_control
from rulerent.experiments.evidence import Evidence, gather_evidence
from rulerent.experiments.fidelity import infidelity, why_not_warm
from rulerent.experiments.observations import Observations
from rulerent.experiments.trials import Trials

_OWN_METHODS = {"patterns": "matrix.observe", "scanner": "scanner.observe"}
"""The kinds that answer many cases at once. Each has `observe`, which may be given no rule to judge."""


def observe(trials: Trials, assignment: Assignment) -> Observations:
    if not assignment.cases or not assignment.wanted:
        return observe_baseline(trials, assignment)
    if assignment.exhaustive and trials.policy.runs_program and trials.workspace:
        trials.workspace.complete()
    if seen := _by_own_method(trials, assignment):
        return seen
    return observations_of(faithful_evidence(trials, assignment), assignment)


def observations_of(evidence: Evidence, assignment: Assignment) -> Observations:
    why = why_not_warm(evidence.trials) if evidence.trials.policy.runs_program else None
    return replace(evidence.observations(assignment.wanted), why_not_warm=why)


def observe_baseline(trials: Trials, assignment: Assignment) -> Observations:
    """Removes no rule."""
    if assignment.cases and (seen := _by_own_method(trials, replace(assignment, wanted=()))):
        return seen
    control = measure_control(trials, assignment.cases)
    return Observations(control.record(trials.name), warnings=control.warnings)


def faithful_evidence(trials: Trials, assignment: Assignment) -> Evidence:
    """From warm processes if they answer as plain ones do, and else from plain ones."""
    if trials.rules.config.kind == "patterns":
        from rulerent.experiments.matrix.evidence import matrix_evidence

        return matrix_evidence(trials, assignment)
    trials.warm = trials.rules.config.warm and not assignment.exhaustive
    evidence = gather_evidence(trials, assignment)
    if trials.warm and (why := infidelity(trials)):
        trials.start_over_plainly()
        evidence = gather_evidence(trials, assignment)
        warning = f"Policy {trials.name!r} was swept on plain processes, since {why}."
        evidence = replace(
            evidence, control=replace(evidence.control, warnings=[*evidence.control.warnings, warning])
        )
    return evidence


def _by_own_method(trials: Trials, assignment: Assignment) -> Observations | None:
    module = _OWN_METHODS.get(assignment.policy.config.kind)
    return import_module(f"rulerent.experiments.{module}").observe(trials, assignment) if module else None
