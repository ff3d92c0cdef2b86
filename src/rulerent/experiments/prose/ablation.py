"""A sweep of the prose rules, from the check of the probes to the verdicts."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike

from rulerent.core.effect import Effect, Procedure
from rulerent.core.errors import InputError
from rulerent.core.plan import Plan, Spending
from rulerent.core.prose import ProseResult, ProseSweep
from rulerent.core.verdict import Verdict
from rulerent.experiments.calls import Terms, open_scheduler
from rulerent.experiments.probes.check import Paths
from rulerent.experiments.progress import Progress
from rulerent.experiments.prose.examiner import ModelExaminer
from rulerent.experiments.prose.plan import plan_of
from rulerent.experiments.prose.procedure import measure
from rulerent.experiments.prose.samples import Samples
from rulerent.experiments.prose.subjects import find_subjects
from rulerent.experiments.receipts.issuing import keep_receipts, prose_receipt
from rulerent.models.kinds import make_model
from rulerent.project.prose_config import MOST_PACKED
from rulerent.project.prose_project import ProseProject


def ablate_prose(
    project: str | PathLike[str] = ".",
    *,
    model: str | None = None,
    rule: str | None = None,
    pack: int | None = None,
    seed: int | None = None,
    outside: Paths = (),
    terms: Terms | None = None,
    progress: Progress | None = None,
) -> ProseSweep:
    """Without `terms` that approve the plan, only stored replies can be used.

    `outside` are the files and folders beyond the project that may be sent to the model.
    """
    return _Sweep(project, model, rule, pack, seed, outside).run(terms or Terms(), progress)


def plan_prose(
    project: str | PathLike[str] = ".",
    *,
    model: str | None = None,
    rule: str | None = None,
    pack: int | None = None,
    outside: Paths = (),
) -> Plan:
    """What `ablate_prose` would cost with nothing stored. It calls no model."""
    return _Sweep(project, model, rule, pack, None, outside).plan()


class _Sweep:
    def __init__(
        self,
        start: str | PathLike[str],
        model: str | None,
        rule: str | None,
        pack: int | None,
        seed: int | None,
        outside: Paths,
    ) -> None:
        project = ProseProject(start, model=model, outside=outside)
        config = project.config
        self._root, self._pile, self._only = project.root, project.pile, rule
        self._model = make_model(config, project.root, project.cwd, project.skip)
        self._subjects = find_subjects(project, self._model.card, rule)
        pack = config.pack if pack is None else pack
        self._procedure = Procedure(config.alpha, config.margin, config.max_pairs, pack, seed or 0)
        if not 1 <= pack <= MOST_PACKED:
            raise InputError(
                f"A call holds 1 to {MOST_PACKED} probes, not {pack}. Lower --pack.", slug="usage"
            )
        if pack > 1 and any(probe.task for probe in self._subjects.probes.values()):
            message = "A task needs a copy of the project to itself, so it cannot be packed. Give --pack 1."
            raise InputError(message, slug="usage")

    def plan(self) -> Plan:
        return plan_of(self._pile, self._subjects, self._model, self._procedure)

    def run(self, terms: Terms, progress: Progress | None) -> ProseSweep:
        subjects, pile, procedure = self._subjects, self._pile, self._procedure
        probes_of = {rule: [probe.id for probe in probes] for rule, probes in subjects.probes_of.items()}
        samples = Samples(probes_of)
        effects = dict(subjects.settled)
        with open_scheduler(self._root, [self._model], self.plan, terms, progress) as scheduler:
            if probes_of:
                examiner = ModelExaminer(
                    scheduler, self._model, pile.variant, subjects.probes, procedure.seed, samples.observe
                )
                effects |= measure(probes_of, [rule.id for rule in pile.rules], examiner, procedure)
        if text := samples.stock_text(subjects.probes.values()):
            note = f"every probe got the same answer, {text[:60]!r}"
            effects |= dict.fromkeys(probes_of, Effect(Verdict.INCONCLUSIVE, "model-error", note))
        results = tuple(
            ProseResult(
                rule,
                effects[rule.id],
                sum(probe.drafted_by is not None for probe in subjects.probes_of.get(rule.id, ())),
                samples.of_rule(rule.id),
                pile.diff(rule.id) if self._only and rule.id in probes_of else None,
            )
            for rule in subjects.rules
        )
        sweep = ProseSweep(
            self._model.card,
            procedure,
            tuple(file.shown for file in pile.files),
            results,
            scheduler.spending,
            samples.answers,
            tuple(samples.unscored),
            tuple(samples.borderline),
            (*subjects.warnings, *_doubts(scheduler.spending, text)),
        )
        probes = subjects.probes
        receipts = [prose_receipt(sweep, one, subjects.bases[one.rule.id], probes) for one in results]
        unkept = keep_receipts(self._root, receipts, complete=sweep.complete)
        return replace(sweep, warnings=(*sweep.warnings, *unkept))


def _doubts(spending: Spending, stock_text: str | None) -> Iterator[str]:
    if len(spending.answered_by) > 1:
        names = ", ".join(spending.answered_by)
        yield f"The replies come from several models ({names}). Name one exactly, or give a new --seed."
    if stock_text:
        yield (
            f"Every probe got the same answer, {stock_text[:80]!r}, so no verdict is given. If it is an "
            "error, mend the model and give a new --seed. If it is an answer, add it to a probe's examples."
        )
