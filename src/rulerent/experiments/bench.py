"""Scores each policy as it stands."""

from os import PathLike

from rulerent.core.case import Label
from rulerent.core.errors import MeasurementError
from rulerent.core.record import Baseline, Bench
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.edits import EditWatch, edit_note, edit_warnings
from rulerent.experiments.gate import left_out_failure
from rulerent.experiments.methods import observe_baseline
from rulerent.experiments.progress import Progress
from rulerent.experiments.trials import open_trials
from rulerent.project.project import Project
from rulerent.stats.scores import rounded, score


def bench(
    project: str | PathLike[str] = ".",
    *,
    policy: str | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Bench:
    """Floors are in percent. One given here replaces those in rulerent.toml."""
    watch, opened = EditWatch(), Project(project)
    policies = opened.policies(policy)
    corpora = [opened.corpus(each) for each in policies]
    if not any(corpus.cases for corpus in corpora):
        notes = [warning for corpus in corpora for warning in corpus.warnings]
        message = "No policy has a corpus, so nothing was measured. Give each one with `corpus`."
        raise MeasurementError(" ".join([message, *notes]), slug="no-corpus")
    baselines: list[Baseline] = []
    warnings: list[str] = []
    failures: list[str] | None = None
    with open_trials(opened, policies, jobs, progress) as all_trials:
        for trials, corpus in zip(all_trials, corpora, strict=True):
            seen = observe_baseline(trials, Assignment(trials.rules, corpus.cases, (), opened.placeholders))
            baselines.append(seen.baseline)
            warnings += [*corpus.warnings, *seen.warnings]
            config = trials.rules.config
            recall = config.min_recall if min_recall is None else min_recall
            precision = config.min_precision if min_precision is None else min_precision
            if recall is not None or precision is not None:
                failures = [*(failures or []), *_below_floors(baselines[-1], recall, precision)]
    if edited := watch.edited_of(opened, policies):
        warnings += edit_warnings(edited)
        failures = None if failures is None else [*failures, edit_note(edited)]
    count = sum(trials.count for trials in all_trials)
    return Bench(
        tuple(baselines), count, tuple(dict.fromkeys(warnings)), None if failures is None else tuple(failures)
    )


def _below_floors(baseline: Baseline, recall: float | None, precision: float | None) -> list[str]:
    counted = score(
        (case, decision) for case, decision in baseline.decisions if case.label is not Label.KNOWN_GAP
    )
    failures = left_out_failure(baseline)
    for name, floor, value in (
        ("recall", recall, counted.recall),
        ("precision", precision, counted.precision),
    ):
        if floor is not None and value is None:
            failures.append(f"{baseline.policy}: no case measures its {name}")
        elif floor is not None and value is not None and value < floor:
            failures.append(f"{baseline.policy}: {name} is {rounded(value, 2):g}%, below {floor:g}%")
    return failures
