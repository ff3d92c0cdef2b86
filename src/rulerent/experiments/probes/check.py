"""Finds the faults in probes. It calls no model and runs nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from os import PathLike

from rulerent.core.errors import InputError
from rulerent.core.finding import Finding, Severity
from rulerent.core.probe import Probe
from rulerent.core.probing import ProbeCheck
from rulerent.core.prose import PileRule
from rulerent.corpus.probes.files import read_probe_files
from rulerent.experiments.probes.fault import Fault
from rulerent.experiments.probes.naming import RuleIndex
from rulerent.experiments.probes.restating import restating_faults
from rulerent.experiments.probes.soundness import predicate_faults
from rulerent.project.prose_pile import ProsePile
from rulerent.project.prose_project import ProseProject

Paths = Collection[str | PathLike[str]]


def check_probes(project: str | PathLike[str] = ".", *, files: Paths = (), outside: Paths = ()) -> ProbeCheck:
    """`files` take the place of the configured ones. A probe that cannot be read is a finding too."""
    opened = ProseProject(project, outside=outside)
    entries = [str(opened.cwd / file) for file in files] or opened.config.probes
    found = read_probe_files(opened.root, entries)
    found.require_some()
    check = check_against(opened.pile, found.probes)
    findings = [*map(_unreadable, found.faults), *check.findings]
    findings.sort(key=lambda finding: (finding.file, finding.line))
    return replace(check, findings=tuple(findings), stubs=found.stubs)


def check_against(pile: ProsePile, probes: Sequence[Probe]) -> ProbeCheck:
    index = RuleIndex(pile)
    findings: list[Finding] = []
    of_rule: dict[str, list[Probe]] = {rule.id: [] for rule in pile.rules}
    for probe in probes:
        named = list(dict.fromkeys(map(index.find, probe.rule)))
        rules = [rule for rule in named if isinstance(rule, PileRule)]
        faults = [*(miss for miss in named if isinstance(miss, Fault)), *probe_faults(probe, rules)]
        for rule in rules:
            faults += filter(None, [index.lead_in_fault(rule)])
            faults += _repeats(probe, of_rule[rule.id])
            of_rule[rule.id].append(probe)
        findings += [fault.found_in(probe) for fault in dict.fromkeys(faults)]
    return ProbeCheck(
        tuple(probes),
        tuple(findings),
        {rule: tuple(own) for rule, own in of_rule.items() if own},
        tuple(rule for rule in pile.rules if not of_rule[rule.id]),
        pile_warnings=tuple(pile.warnings),
    )


def probe_faults(probe: Probe, rules: Sequence[PileRule]) -> Iterator[Fault]:
    restating = [fault for rule in rules for fault in restating_faults(probe, rule)]
    yield from restating
    # That an echo would pass adds nothing to those.
    yield from (fault for fault in predicate_faults(probe) if not (restating and fault.code == "echo-passes"))


def _repeats(probe: Probe, earlier: Sequence[Probe]) -> Iterator[Fault]:
    for other in earlier:
        if other.ask.casefold().split() == probe.ask.casefold().split():
            consequence = f"it asks the same as `{other.id}`, so the rule has fewer probes than it seems."
            yield Fault("repeated-ask", consequence, "Ask something else, or remove it.", Severity.WARNING)
            return


def _unreadable(error: InputError) -> Finding:
    place = f"{error.file}:{error.line}: " if error.line else f"{error.file}: "
    cause, stop, remedy = str(error).removeprefix(place).partition(". ")
    return Finding(
        error.slug, Severity.ERROR, error.file or "", error.line or 1, "", cause + stop.strip(), remedy
    )
