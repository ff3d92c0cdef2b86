"""Which of the project's probes and rules a new study takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rulerent.core.errors import InputError
from rulerent.core.prose import PileRule
from rulerent.corpus.probes import Probe
from rulerent.experiments.probes.check import check_against
from rulerent.experiments.probes.naming import RuleIndex
from rulerent.experiments.study.leaks import gives_away, is_upset
from rulerent.experiments.study.snapshots import why_unmovable
from rulerent.experiments.study.writing import WRAPPER
from rulerent.project.prose_config import MOST_PACKED, ProseConfig
from rulerent.project.prose_pile import ProsePile


@dataclass(frozen=True)
class Choice:
    probes: tuple[Probe, ...]
    ask: str
    notes: tuple[str, ...]


def choose_probes(probes: Sequence[Probe], canaries: Sequence[Probe], config: ProseConfig) -> Choice:
    """A small local model loses count of numbered answers, and any model does of very many."""
    is_local = (config.model or "").startswith("local:")
    together = 1 < sum(not probe.task for probe in probes) <= MOST_PACKED and not is_local
    kept: list[Probe] = []
    notes = []
    for probe in probes:
        if why := _unfit(probe, kept, canaries, together):
            notes.append(f"Probe {probe.id} is left out: {why}.")
        else:
            kept.append(probe)
    if unclassed := [probe.id for probe in kept if probe.declared_class is None]:
        notes.append(
            f"These probes had no class, and are declared pile-specific: {', '.join(unclassed)}. Make it "
            '"generic-overlap" for any that a model would pass without the pile.'
        )
    kept = [replace(probe, declared_class=probe.declared_class or "pile-specific") for probe in kept]
    if all(probe.declared_class != "pile-specific" for probe in kept):
        message = "A study needs a pile-specific probe: one that a model fails without the pile. Add one."
        raise InputError(" ".join([message, *notes]), slug="no-probes")
    return Choice(tuple(kept), "together" if together else "one-by-one", tuple(notes))


def moved_rule(pile: ProsePile, probes: Sequence[Probe], named: str | None) -> tuple[str, tuple[Probe, ...]]:
    """Its id and its probes. Unless one is named, it is the rule with the most pile-specific probes."""
    of_rule = check_against(pile, probes).of_rule
    counts = {
        rule: sum(probe.declared_class == "pile-specific" for probe in own) for rule, own in of_rule.items()
    }
    rules = pile.rules
    if named:
        found = RuleIndex(pile).find(named)
        if not isinstance(found, PileRule):
            raise InputError(f"--move: {found.consequence} {found.remedy}", slug="unknown-rule")
        rules = (found,)
    movable = [rule.id for rule in rules if counts.get(rule.id) and not why_unmovable(rule, pile)]
    if not movable or len(pile.rules) < 2:
        raise InputError(
            "The rule to move needs a pile-specific probe and other rules to move past, and must neither be "
            'stated twice nor depend on a lead-in such as "Never do these:". Write a probe for such a rule.',
            slug="no-probes",
        )
    rule = max(movable, key=counts.__getitem__)
    return rule, of_rule[rule]


def trimmed_rules(pile: ProsePile, probes: Sequence[Probe]) -> list[str]:
    """What the second pile lacks, if none is given: the rules without a probe, or else the last rule."""
    if len(pile.rules) < 2:
        message = "There is no second pile to compare with. Give --against-pile or --against-model."
        raise InputError(message, slug="usage")
    return [rule.id for rule in check_against(pile, probes).unprobed or pile.rules[-1:]]


def _unfit(probe: Probe, kept: Sequence[Probe], canaries: Sequence[Probe], together: bool) -> str | None:
    if probe.task:
        return "it is a task, and a study forbids tools"
    if twin := next((other for other in kept if other.ask == probe.ask), None):
        return f"it asks the same as {twin.id}"
    for text in (WRAPPER, *(canary.ask for canary in canaries)):
        if gives_away(text, probe):
            return f"the study's own {text!r} passes it"
    if not together and is_upset(probe, canaries):
        return "obeying the canaries after an answer would change its score"
    return None
