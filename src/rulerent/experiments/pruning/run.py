"""Chooses the cuts, tests them as a whole, and makes the diff. No file of the user's is written."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from os import PathLike

from rulerent.core.counting import count
from rulerent.core.errors import InputError
from rulerent.core.plan import Spending
from rulerent.core.pruning import INCLUDABLE, Ground, Pruning, Removal
from rulerent.core.receipt import Receipt
from rulerent.experiments.ablation import ablate
from rulerent.experiments.calls import Terms
from rulerent.experiments.edits import EditWatch, files_of
from rulerent.experiments.progress import Progress
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.cut import pruned
from rulerent.experiments.pruning.policy_cuts import PolicyCuts
from rulerent.experiments.pruning.policy_test import PolicyTest
from rulerent.experiments.pruning.proofs import propose_proven, removable_findings
from rulerent.experiments.pruning.prose_cuts import ProseCuts
from rulerent.experiments.pruning.prose_test import ProseTest, cuts_in
from rulerent.experiments.pruning.readers import pruned_files
from rulerent.experiments.receipts.issuing import policy_receipt
from rulerent.experiments.receipts.standing import policy_standings, prose_standings
from rulerent.experiments.trials import open_trials
from rulerent.project.config import config_file
from rulerent.project.project import Project
from rulerent.project.prose_project import ProseProject
from rulerent.project.rules import PolicyRules
from rulerent.store.receipts import read_receipts
from rulerent.syntax.patch import unified_diff


def prune(
    project: str | PathLike[str] = ".",
    *,
    include: Collection[str] = (),
    model: str | None = None,
    outside: Collection[str | PathLike[str]] = (),
    terms: Terms | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Pruning:
    """`include` adds to the proven cuts: any of model-default, redundant, ignored and broken."""
    if unknown := [name for name in include if name not in INCLUDABLE]:
        message = f"{unknown[0]!r} is no ground for a cut. --include takes {', '.join(INCLUDABLE)}."
        raise InputError(message, slug="usage")
    grounds = [ground for ground in INCLUDABLE if ground in include]
    watch = EditWatch()
    run = _Run(ProseProject(project, model=model, outside=outside), grounds, jobs, progress)
    run.choose()
    run.refuse_edits(watch)
    run.test(terms or Terms())
    run.refuse_edits(watch)
    return run.result()


class _Run:
    def __init__(
        self, prose: ProseProject, include: list[Ground], jobs: int | None, progress: Progress | None
    ) -> None:
        self._prose, self._root, self._jobs, self._progress = prose, prose.root, jobs, progress
        self._project = Project(prose.root) if config_file(prose.root) else None
        config = self._project and self._project.config
        self._policies = self._project.policies() if self._project and self._project.config.policy else []
        self._receipts = read_receipts(self._root)
        has_prose = bool(config and config.prose) or any(policy is None for policy, _ in self._receipts)
        self._standings = prose_standings(prose, self._receipts) if has_prose else []
        self._choice = Choice(self._root, include)
        self._warnings: list[str] = []
        self._cases = self._probed = 0
        self._model: str | None = None
        self._spending: Spending | None = None

    def choose(self) -> None:
        findings = removable_findings(self._root, self._prose.cwd)
        if findings is None and not self._policies and not self._standings:
            message = f"No agent config was found from {self._prose.cwd}, so there is nothing to prune."
            raise InputError(f"{message} Choose another folder with -C.", slug="no-agent-config")
        sources: list[PolicyCuts | ProseCuts] = []
        with ExitStack() as stack:
            if project := self._project:
                policies = [policy for policy in self._policies if policy.rules]
                verdicts = [self._verdicts(project, policy) for policy in policies]
                all_trials = stack.enter_context(open_trials(project, policies, self._jobs, self._progress))
                sources += (
                    PolicyCuts(project, *pair, self._choice)
                    for pair in zip(all_trials, verdicts, strict=True)
                )
            if self._standings:
                sources.append(ProseCuts(self._prose.pile, self._standings, self._choice))
            for source in sources:
                source.protect()
            propose_proven(self._choice, self._root, findings or [])
            for source in sources:
                source.propose()
            self._choice.settle()
            for source in sources:
                source.review()
        if unmeasured := [
            one for one in self._standings if one.probes and (one.is_expired or not one.receipt)
        ]:
            rules = count(len(unmeasured), "probed rule")
            self._warnings.append(f"There is no current verdict for {rules}. Run `rulerent ablate --prose`.")

    def _verdicts(self, project: Project, policy: PolicyRules) -> dict[str, Receipt]:
        """No cut rests on an earlier sweep: a receipt does not know of what a hook imports or reads."""
        standings = policy_standings(project, policy, self._receipts)
        may_cut = self._choice.wants("redundant") or self._choice.wants("broken")
        if not may_cut and all(one.receipt and not one.changes for one in standings):
            return {one.id: one.receipt for one in standings if one.receipt}
        sweep = ablate(self._root, policy=policy.config.name, jobs=self._jobs, progress=self._progress)
        self._warnings += sweep.warnings
        bases = {one.id: one.basis for one in standings}
        return {one.rule.id: policy_receipt(one, bases[one.rule.id]) for one in sweep.rules}

    def test(self, terms: Terms) -> None:
        """The policies come first, since they cost nothing, and again if the model has changed the cut."""
        choice = self._choice
        policies = None
        if self._project and self._policies and choice.cuts:
            policies = PolicyTest(self._project, self._jobs, self._progress)
            policies.sift(choice)
            self._cases = sum(len(baseline.decisions) for baseline in policies.before)
            if left_out := sum(len(baseline.left_out) for baseline in policies.before):
                self._warnings.append(
                    f"The cut is untested on {count(left_out, 'case')} that cannot be scored."
                )
        passed = list(choice.cuts)
        self._test_prose(terms)
        if policies and choice.cuts != passed:
            passed = [cut for cut in choice.cuts if cut.is_prose]
            policies.sift(choice)
            if passed != (left := [cut for cut in choice.cuts if cut.is_prose]):
                choice.restore(left, "the policies and the model did not pass the same cut")
                policies.sift(choice)

    def _test_prose(self, terms: Terms) -> None:
        if not any(one.probes for one in self._standings):
            return
        if cuts := cuts_in(self._prose.pile, self._choice):
            if self._prose.config.model is None and all(cut.removal.ground == "proven" for cut in cuts):
                self._warnings.append("No model is named, so the repeated lines were cut without a test.")
                return
            test = ProseTest(self._prose, self._standings, self._choice)
            self._spending, self._model = test.sift(terms, self._progress), test.model.card.name
            self._warnings += test.subjects.warnings
            if orphans := test.orphans():
                self._warnings.append(
                    f"These probes name a rule that is cut: {', '.join(orphans)}. Once the patch is applied, "
                    "delete them or point them at a rule that stays."
                )
            self._probed = len(test.subjects.probes_of) if set(cuts) & set(self._choice.cuts) else 0

    def refuse_edits(self, watch: EditWatch) -> None:
        """A patch for the old text, or one tested on a mixture, must not be offered."""
        files = files_of(self._project, self._policies) if self._project else set()
        watch.refuse(self._root, {*files, *(cut.removal.file for cut in self._choice.cuts)})

    def result(self) -> Pruning:
        choice, files = self._choice, pruned(self._choice.cuts)
        diffs = (
            unified_diff(real.relative_to(self._root).as_posix(), *texts) for real, texts in files.items()
        )
        return Pruning(
            b"".join(diffs),
            _in_order(cut.removal for cut in choice.cuts),
            tuple(pruned_files(self._root, self._prose.cwd, files, self._policies)),
            tuple(choice.put_back),
            tuple(choice.held_back),
            _in_order(cut.removal for cut in choice.offered),
            self._cases,
            self._probed,
            self._model,
            self._spending,
            tuple(dict.fromkeys(self._warnings)),
        )


def _in_order(removals: Iterable[Removal]) -> tuple[Removal, ...]:
    return tuple(sorted(removals, key=lambda removal: (removal.file, removal.line)))
