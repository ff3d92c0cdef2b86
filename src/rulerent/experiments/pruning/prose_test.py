"""Asks the probes of every rule, kept or cut, of the full and of the pruned pile."""

import math
from collections.abc import Sequence

from rulerent.core.counting import count
from rulerent.core.plan import Plan, Spending
from rulerent.core.receipt import Standing
from rulerent.core.request import Variant
from rulerent.experiments.calls import Terms, open_scheduler
from rulerent.experiments.progress import Progress
from rulerent.experiments.prose.examiner import ModelExaminer
from rulerent.experiments.prose.plan import plan_of_calls
from rulerent.experiments.prose.samples import Samples
from rulerent.experiments.prose.subjects import find_subjects
from rulerent.experiments.prose.trials import Examiner
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.comparison import Comparison, Failure
from rulerent.experiments.pruning.cut import Cut, prose_rules
from rulerent.models.kinds import make_model
from rulerent.project.prose_pile import ProsePile
from rulerent.project.prose_project import ProseProject

_ROUNDS = 3
"""Each retest is another chance for a harmful cut to pass, so there are few."""


def cuts_in(pile: ProsePile, choice: Choice) -> list[Cut]:
    """Those that the model would notice."""
    loaded = {file.real for file in pile.files}
    return [cut for cut in choice.cuts if cut.is_prose and cut.real in loaded]


class ProseTest:
    def __init__(self, project: ProseProject, standings: Sequence[Standing], choice: Choice) -> None:
        self._project, self._pile, self._choice = project, project.pile, choice
        self._passing = {one.id for one in standings if _was_passing(one)}
        self.model = make_model(project.config, project.root, project.cwd, project.skip)
        self.subjects = find_subjects(project, self.model.card, None)
        self._named = {str(number): cut for number, cut in enumerate(self._cuts)}

    @property
    def _cuts(self) -> list[Cut]:
        return cuts_in(self._pile, self._choice)

    def sift(self, terms: Terms, progress: Progress | None) -> Spending:
        """Leaves a set of cuts that has passed as a whole."""
        with open_scheduler(self._project.root, [self.model], self._plan, terms, progress) as scheduler:
            samples, probes = Samples({}), self.subjects.probes
            examiner = ModelExaminer(scheduler, self.model, self._variant, probes, observe=samples.observe)
            for _ in range(_ROUNDS):
                failed = (
                    self._failed(examiner, self._cuts, list(self.subjects.probes_of)) if self._cuts else {}
                )
                if not failed:
                    break
                self._put_back(examiner, failed)
            else:
                self._choice.restore(self._cuts, f"the cut had not passed as a whole after {_ROUNDS} tests")
        if text := samples.stock_text(probes.values()):
            self._choice.restore(self._cuts, f"every probe got the same answer, {text[:60]!r}")
        return scheduler.spending

    def orphans(self) -> list[str]:
        """The probes that would name a rule which is gone."""
        cut = (rule for rule in self.subjects.probes_of if self._cuts_of(rule))
        return list(dict.fromkeys(probe.id for rule in cut for probe in self.subjects.probes_of[rule]))

    def _cuts_of(self, rule: str) -> list[Cut]:
        file, found = self._pile.places[rule]
        return [cut for cut in self._cuts if cut.overlaps(file.real, found.span)]

    def _put_back(self, examiner: Examiner, failed: dict[str, Failure]) -> None:
        own = {cut: rule for rule in failed for cut in self._cuts_of(rule)}
        harmed = [rule for rule, failure in failed.items() if failure.is_worse]
        for cut, rule in own.items():
            self._choice.restore([cut], f"its probes {failed[rule].why}")
        if not own:
            rule = [*harmed, *failed][0]
            blamed = [self._culprit(examiner, rule)] if harmed else self._cuts
            self._choice.restore(blamed, f"the probes of {rule} {failed[rule].why}")

    def _culprit(self, examiner: Examiner, rule: str) -> Cut:
        """The cut at which the rule's probes start to fail. The next round shows whether that was all."""
        cuts = self._cuts
        fine, bad = 0, len(cuts)
        while bad - fine > 1:
            middle = (fine + bad) // 2
            fine, bad = (fine, middle) if self._failed(examiner, cuts[:middle], [rule]) else (middle, bad)
        return cuts[fine]

    def _failed(self, examiner: Examiner, cuts: Sequence[Cut], rules: Sequence[str]) -> dict[str, Failure]:
        gone = frozenset(name for name, cut in self._named.items() if cut in cuts)
        probes_of = {rule: [probe.id for probe in self.subjects.probes_of[rule]] for rule in rules}
        return Comparison(examiner, gone, self._project.config, self._passing).failures(probes_of)

    def _variant(self, gone: frozenset[str]) -> Variant:
        cuts = [self._named[name] for name in gone]
        return self._pile.less(
            {
                file.path: prose_rules(cut for cut in cuts if cut.real == file.real)
                for file in self._pile.files
            }
        )

    def _plan(self) -> Plan:
        config, rules = self._project.config, len(self.subjects.probes_of)
        pairs = rules * min(5 / config.margin, config.max_pairs)
        most_pairs = _ROUNDS * (rules + math.ceil(math.log2(len(self._named)))) * config.max_pairs
        subject = f"{count(len(self._named), 'cut')}, tested at once on the probes of {count(rules, 'rule')}"
        calls = [(1, 2 * pairs)], [(1, 2 * most_pairs)]
        return plan_of_calls(subject, self._pile, self.subjects, self.model, *calls)


def _was_passing(standing: Standing) -> bool:
    sampling = standing.receipt.sampling if standing.receipt and not standing.is_expired else None
    return bool(sampling and sampling.with_rule.passed > sampling.with_rule.failed)
