"""Today's rules beside their receipts. Nothing is run."""

from rulerent.core.probe import Probe
from rulerent.core.receipt import Standing
from rulerent.corpus.probes import load_probes
from rulerent.corpus.probes.files import DEFAULT_FILE
from rulerent.experiments.probes.check import check_against
from rulerent.experiments.receipts.basis import policy_bases, prose_bases
from rulerent.project.project import Project
from rulerent.project.prose_project import ProseProject
from rulerent.project.rules import PolicyRules
from rulerent.store.receipts import Receipts
from rulerent.tokens.estimate import estimate_tokens


def policy_standings(project: Project, policy: PolicyRules, receipts: Receipts) -> list[Standing]:
    name, bases = policy.config.name, policy_bases(policy, project.corpus(policy).cases)
    return [
        Standing(
            rule.id,
            name,
            rule.file,
            rule.line,
            rule.end_line,
            rule.text,
            estimate_tokens(rule.text),
            bases[rule.id],
            receipts.get((name, rule.id)),
        )
        for rule in policy.rules
    ]


def prose_standings(project: ProseProject, receipts: Receipts) -> list[Standing]:
    probes_of = probes_by_rule(project)
    bases = prose_bases(project.pile, probes_of, project.config)
    return [
        Standing(
            rule.id,
            None,
            rule.file,
            rule.line,
            rule.end_line,
            rule.text,
            rule.tokens,
            bases[rule.id],
            receipts.get((None, rule.id)),
            len(probes_of.get(rule.id, ())),
            sum(probe.drafted_by is None for probe in probes_of.get(rule.id, ())),
        )
        for rule in project.pile.rules
    ]


def probes_by_rule(project: ProseProject) -> dict[str, tuple[Probe, ...]]:
    """A probe whose rule is gone belongs to none, and a project may have no probes yet."""
    if not project.config.probes and not (project.root / DEFAULT_FILE).exists():
        return {}
    return check_against(project.pile, load_probes(project.root, project.config.probes)).of_rule
