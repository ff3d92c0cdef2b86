"""Runs every case of every policy on a copy that holds the very bytes of the patch."""

from collections.abc import Sequence
from pathlib import Path

from rulerent.agents.loading import disk
from rulerent.core.errors import RulerentError
from rulerent.core.record import Baseline, Move
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.methods import observe_baseline
from rulerent.experiments.progress import Progress
from rulerent.experiments.pruning.choice import WITH_ITS_LIST, Choice
from rulerent.experiments.pruning.cut import Cut, pruned, self_contained
from rulerent.experiments.trials import open_trials
from rulerent.project.project import Project
from rulerent.workspace.snapshot import take_snapshot
from rulerent.workspace.temporary import temporary_folder


class PolicyTest:
    def __init__(self, project: Project, jobs: int | None, progress: Progress | None) -> None:
        self._project, self._jobs, self._progress = project, jobs, progress
        policies = project.policies()
        self._corpora = [project.corpus(policy).cases for policy in policies]
        self._paths = {file.path for policy in policies for file in (*policy.files, *policy.programs)}
        self.before = self._baselines(project)

    def sift(self, choice: Choice) -> None:
        """Leaves a set of cuts that has passed as a whole."""
        passed: list[Cut] = []
        pending = [list(choice.cuts)]
        while pending:
            group = [cut for cut in pending.pop() if cut in choice.cuts]
            trial = self_contained([*passed, *group])
            failure = self._failure(trial) if trial != passed else None
            if failure is None:
                passed = trial
            elif len(group) == 1:
                choice.restore(group, failure)
            else:
                pending += group[len(group) // 2 :], group[: len(group) // 2]
        choice.restore([cut for cut in choice.cuts if cut not in passed], WITH_ITS_LIST)

    def _failure(self, cuts: Sequence[Cut]) -> str | None:
        with temporary_folder() as folder:
            try:
                after = self._baselines(Project(self._patched(folder, cuts)))
            except RulerentError as error:
                return f"the policies no longer run: {str(error).rstrip('.')}"
        return next(filter(None, map(_worsening, self.before, after)), None)

    def _patched(self, folder: Path, cuts: Sequence[Cut]) -> Path:
        root, files = self._project.root, pruned(cuts)
        paths = self._paths | {real.relative_to(root).as_posix() for real in files}
        # The snapshot makes a plain file of each of these, so no write goes through a link.
        take_snapshot(
            root, copy := folder / root.name, paths | {"rulerent.toml"}, self._project.config.copy.skip
        )
        for path in paths:
            if (real := disk.real(root / path)) in files:
                mode = (copy / path).stat().st_mode
                (copy / path).unlink()
                if (content := files[real][1]) is not None:
                    (copy / path).write_bytes(content)
                    (copy / path).chmod(mode)
        return copy

    def _baselines(self, project: Project) -> list[Baseline]:
        with open_trials(project, project.policies(), self._jobs, self._progress) as all_trials:
            return [
                observe_baseline(trials, Assignment(trials.rules, cases, (), project.placeholders)).baseline
                for trials, cases in zip(all_trials, self._corpora, strict=True)
            ]


def _worsening(before: Baseline, after: Baseline) -> str | None:
    decisions, failures = dict(after.decisions), dict(after.left_out)
    for case, usual in before.decisions:
        where = f"the case {case.id} of {before.policy} ({case.file}:{case.line})"
        if case in failures:
            return f"{where} could not be scored: {failures[case].reason}"
        if decisions[case] is not usual and not Move(case, usual, decisions[case]).gained:
            return f"{where} goes from {usual} to {decisions[case]}"
    return None
