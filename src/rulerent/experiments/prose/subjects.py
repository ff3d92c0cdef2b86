"""Which rules a sweep can measure, and with which probes."""

from dataclasses import dataclass

from rulerent.core.effect import Effect
from rulerent.core.errors import MeasurementError
from rulerent.core.plan import ModelCard
from rulerent.core.prose import PileRule
from rulerent.core.receipt import Basis
from rulerent.core.verdict import Verdict
from rulerent.corpus.probes import Probe, load_probes
from rulerent.experiments.probes.check import check_against
from rulerent.experiments.receipts.basis import prose_bases
from rulerent.project.project import unknown_name
from rulerent.project.prose_project import ProseProject


@dataclass(frozen=True)
class Subjects:
    rules: tuple[PileRule, ...]
    """Those that get a verdict."""
    probes_of: dict[str, tuple[Probe, ...]]
    settled: dict[str, Effect]
    """The others, whose verdict costs no call."""
    warnings: tuple[str, ...]
    bases: dict[str, Basis]

    @property
    def probes(self) -> dict[str, Probe]:
        return {probe.id: probe for probes in self.probes_of.values() for probe in probes}


def find_subjects(project: ProseProject, card: ModelCard, only: str | None) -> Subjects:
    pile = project.pile
    rules = tuple(rule for rule in pile.rules if only in (None, rule.id))
    if only is not None and not rules:
        raise unknown_name("rule", only, [rule.id for rule in pile.rules])
    check = check_against(pile, load_probes(project.root, project.config.probes))
    check.require()
    probes_of, settled = {}, {}
    unasked: set[str] = set()
    for rule in rules:
        written = check.of_rule.get(rule.id, ())
        probes = tuple(probe for probe in written if card.does_tasks or not probe.task)
        unasked |= {probe.id for probe in written if probe not in probes}
        if not probes:
            note = "its probes are tasks, which this model cannot do" if written else None
            settled[rule.id] = Effect(Verdict.UNMEASURED, "no-case", note)
        elif refusal := _inseparable(project, rule):
            settled[rule.id] = Effect(Verdict.INCONCLUSIVE, "no-parse", refusal)
        else:
            probes_of[rule.id] = probes
    warnings = [*pile.warnings, *check.warnings]
    if unasked:
        warnings.append(
            f"Tasks need claude-code: or codex:, so {card.name} is not asked {', '.join(sorted(unasked))}."
        )
    return Subjects(
        rules, probes_of, settled, tuple(warnings), prose_bases(pile, check.of_rule, project.config)
    )


def _inseparable(project: ProseProject, rule: PileRule) -> str | None:
    try:
        project.pile.variant(frozenset({rule.id}))
    except MeasurementError as error:
        return str(error).rstrip(".")
    return None
