"""Runs every case of every policy on a copy that holds the very bytes of the patch."""

from collections.abc import Sequence
from pathlib import Path

from rulerent.core.errors import RulerentError
from rulerent.core.record import Baseline, Move
from rulerent.corpus.placeholders import Placeholders
from rulerent.disk import inside
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.methods import observe_baseline
from rulerent.experiments.progress import Progress
from rulerent.experiments.pruning.choice import WITH_ITS_LIST, Choice
from rulerent.experiments.pruning.cut import Cut, pruned, self_contained
from rulerent.experiments.trials import Trials, open_trials
from rulerent.policies.kinds import make_policy
from rulerent.policies.policy import Policy
from rulerent.project.project import Project
from rulerent.project.root import CONFIG_NAME
from rulerent.project.rules import PolicyRules
from rulerent.workspace.files import shows_use
from rulerent.workspace.layout import Edits, Layout
from rulerent.workspace.scratch import Workspace
from rulerent.workspace.snapshot import Snapshot
from rulerent.workspace.stand_ins import in_full
from rulerent.workspace.temporary import temporary_folder


class PolicyTest:
    def __init__(self, project: Project, jobs: int | None, progress: Progress | None) -> None:
        self._project, self._jobs, self._progress = project, jobs, progress
        policies = project.policies()
        self._corpora = {policy.config.name: project.corpus(policy).cases for policy in policies}
        self._paths = {file.path for policy in policies for file in (*policy.files, *policy.programs)}
        self.before = list(self._baselines(project, policies, {}).values())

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
            edits = self._edits(folder, cuts)
            copy = self._patched(folder, edits)
            try:
                policies = in_full(copy, lambda: Project(copy.folder).policies())
                # Permission entries name places from where their file lies, so they are judged there.
                entries = [one for one in policies if one.is_permissions]
                after = in_full(copy, lambda: self._baselines(Project(copy.folder), entries, {}))
                others = [one for one in policies if not one.is_permissions]
                after |= self._baselines(self._project, others, edits)
            except RulerentError as error:
                return f"the policies no longer run: {str(error).rstrip('.')}"
        return next(filter(None, (_worsening(one, after[one.policy]) for one in self.before)), None)

    def _edits(self, folder: Path, cuts: Sequence[Cut]) -> Edits:
        root, files = self._project.root, pruned(cuts)
        written = {real: _written(folder / f"edit-{n}", real, files[real][1]) for n, real in enumerate(files)}
        paths = self._paths | {real.relative_to(root).as_posix() for real in files}
        return {path: written[real] for path in paths if (real := inside.real(root / path)) in written}

    def _patched(self, folder: Path, edits: Edits) -> Snapshot:
        """Enough of the project for its policies to be read."""
        root = self._project.root
        layout = Layout(root, folder, {*self._paths, CONFIG_NAME}, self._project.config.copy.skip)
        layout.edit(edits)
        (folder / "copy").mkdir()
        defers = shows_use(folder) and layout.is_large()
        return Snapshot(layout, folder / "copy" / root.name, whole=not defers)

    def _baselines(
        self, project: Project, policies: Sequence[PolicyRules], edits: Edits
    ) -> dict[str, Baseline]:
        def make(rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> Policy:
            workspace.edit(edits)
            return make_policy(rules, workspace, placeholders)

        def baseline(trials: Trials) -> Baseline:
            assignment = Assignment(trials.rules, self._corpora[trials.name], (), project.placeholders)
            return observe_baseline(trials, assignment).baseline

        with open_trials(project, policies, self._jobs, self._progress, make=make) as all_trials:
            return {trials.name: baseline(trials) for trials in all_trials}


def _written(path: Path, original: Path, content: bytes | None) -> Path | None:
    if content is None:
        return None
    path.write_bytes(content)
    path.chmod(original.stat().st_mode)
    return path


def _worsening(before: Baseline, after: Baseline) -> str | None:
    decisions, failures = dict(after.decisions), dict(after.left_out)
    for case, usual in before.decisions:
        where = f"the case {case.id} of {before.policy} ({case.file}:{case.line})"
        if case in failures:
            return f"{where} could not be scored: {failures[case].reason}"
        if decisions[case] is not usual and not Move(case, usual, decisions[case]).gained:
            return f"{where} goes from {usual} to {decisions[case]}"
    return None
