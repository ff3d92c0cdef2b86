"""`cases suggest`: a confirmed case for each rule that has none, written to a file for review."""

import os
from collections.abc import Iterator, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from rulerent.core.errors import InputError
from rulerent.core.rule import Rule
from rulerent.core.suggestion import Status, Suggestion, Suggestions
from rulerent.core.verdict import Verdict
from rulerent.corpus.draft import check_target, write_draft
from rulerent.corpus.generated import MARK, MARK_KEY
from rulerent.corpus.load import Corpus
from rulerent.disk.inside import place_in, real, refuse_detour
from rulerent.experiments.ablation import ablate
from rulerent.experiments.control import measure_control
from rulerent.experiments.progress import Progress
from rulerent.experiments.suggest.diagnosis import Diagnosis
from rulerent.experiments.suggest.search import Search
from rulerent.experiments.trials import Trials, open_trials
from rulerent.project.project import Project


def suggest(
    project: str | PathLike[str] = ".",
    *,
    rule: str | None = None,
    policy: str | None = None,
    output: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Suggestions:
    """Sweeps the policies, and looks for a case for each rule that is unmeasured."""
    opened = Project(project)
    target = _free_name(opened.root) if output is None else Path(output)
    refuse_detour(opened.root, target.absolute())
    check_target(target)
    scanners = _scanners(opened, policy)
    # The sweep only chooses the rules. Each case is confirmed by trials of its own.
    sweep = ablate(project, rule=rule, policy=policy, jobs=jobs, progress=progress, cache="trust")
    wanted = {(one.policy, one.rule.id) for one in sweep.rules if one.verdict is Verdict.UNMEASURED}
    wanted = {(name, rule_id) for name, rule_id in wanted if name not in scanners}
    warnings = [*sweep.warnings, *scanners.values()]
    warnings += [
        f"{one.rule.id} of policy {one.policy!r} is {one.verdict}, so no case is written for it."
        + (f" ({one.note})" if one.note else "")
        for one in sweep.rules
        if one.verdict is Verdict.INCONCLUSIVE or (rule and one.verdict is not Verdict.UNMEASURED)
    ]
    kinds = {config.name: config.kind for config in opened.config.policy}
    # No input can make an engine take a pattern that it refuses.
    refused = [one for one in sweep.rules if one.reason == "dead" and kinds[one.policy] == "patterns"]
    wanted -= {(one.policy, one.rule.id) for one in refused}
    policies = [
        each for each in opened.policies(policy) if any(each.config.name == name for name, _ in wanted)
    ]
    found = [Suggestion(one.policy, one.rule, Status.LIKELY_DEAD, note=one.note) for one in refused]
    with open_trials(opened, policies, jobs, progress) as all_trials:
        for trials in all_trials:
            rules = [one for one in trials.rules.rules if (trials.name, one.id) in wanted]
            found += _for_policy(trials, opened, opened.corpus(trials.rules), rules)
    rows = list(_rows(found))
    if rows:
        write_draft(target, rows)
    trial_count = sweep.trials + sum(trials.count for trials in all_trials)
    return Suggestions(
        tuple(found), _shown(target, opened.root) if rows else None, trial_count, tuple(warnings)
    )


def _scanners(project: Project, policy: str | None) -> dict[str, str]:
    """What is said of each. A search would start the engine once for every input that it tries."""
    chosen = [one for one in project.config.policy if policy in (None, one.name)]
    said = {
        one.name: f"Policy {one.name!r} is a scanner, for which no cases are suggested. Write them by hand."
        for one in chosen
        if one.kind == "scanner"
    }
    if said and len(said) == len(chosen):
        raise InputError(" ".join(said.values()), slug="usage")
    return said


def _for_policy(trials: Trials, project: Project, corpus: Corpus, rules: Sequence[Rule]) -> list[Suggestion]:
    search = Search(trials, project.placeholders, corpus.cases)
    was_wary = trials.policy.runs_program and measure_control(trials, corpus.cases).wary
    search.attempts.wary = was_wary
    search.run(rules)
    found = trials.each("explaining the rest", lambda rule: Diagnosis(search, rule).result(), rules)
    if search.attempts.wary and not was_wary:
        # Chance showed itself late, so what was confirmed before was not repeated enough.
        trials.each("repeating what counts", search.reconfirm, rules)
        found = trials.each("explaining the rest", lambda rule: Diagnosis(search, rule).result(), rules)
    return found


def _rows(found: Sequence[Suggestion]) -> Iterator[dict[str, Any]]:
    """The family is the policy's name, so that `FILE#policy` gives each policy its own cases."""
    for one in found:
        if case := one.case:
            branch = {"branch": case.branch} if case.branch else {}
            names = {"rule": one.rule.id, "policy": one.policy, "family": one.policy}
            yield {MARK_KEY: MARK, "input": case.input, **branch, "label": case.label, **names}


def _free_name(root: Path) -> Path:
    names = (f"suggested-cases{f'-{number}' if number > 1 else ''}.jsonl" for number in count(1))
    return next(root / name for name in names if not os.path.lexists(root / name))


def _shown(path: Path, root: Path) -> str:
    return place_in(root, real(path)) or str(real(path))
