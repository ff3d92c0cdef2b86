"""The rules of a policy or of the pile, with the texts that they stand in."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.agents.launch import Launch
from rulerent.agents.loading import load_pile
from rulerent.core.lock import LockedRule
from rulerent.core.pile import Loads, PileFile
from rulerent.core.receipt import Standing
from rulerent.core.rule import Rule
from rulerent.experiments.overview.bounds import Bounds
from rulerent.experiments.overview.excerpt import Spans
from rulerent.experiments.receipts.recorded import with_recorded
from rulerent.experiments.receipts.standing import policy_standings, probes_by_rule, prose_standings
from rulerent.project.project import Project
from rulerent.project.prose_project import ProseProject
from rulerent.project.rules import PolicyRules
from rulerent.store.receipts import Receipts
from rulerent.syntax.rule_file import RuleFile


@dataclass(frozen=True)
class Subject:
    policy: str | None
    standings: Sequence[Standing]
    texts: dict[str, tuple[str, Spans]]
    """By file, for those that may be shown."""
    exhibits: frozenset[str]
    """The ids of the cases or probes that may be shown."""


def policy_subject(project: Project, policy: PolicyRules, receipts: Receipts, bounds: Bounds) -> Subject:
    texts = {
        file.path: _policy_text(file, [rule for rule in policy.rules if rule.file == file.path])
        for file in policy.files
        if bounds.admits(file.path)
    }
    cases = frozenset(case.id for case in project.corpus(policy).cases if bounds.admits(case.file))
    return Subject(policy.config.name, policy_standings(project, policy, receipts), texts, cases)


def prose_subject(
    project: ProseProject, launch: Launch, receipts: Receipts, recorded: Sequence[LockedRule], bounds: Bounds
) -> Subject:
    standings = list(with_recorded(prose_standings(project, receipts), recorded))
    texts = {
        file.shown: (file.source, _prose_spans(file, [one for one in standings if one.file == file.shown]))
        for file in project.pile.files
        if bounds.admits(file.path)
    }
    # A reply may quote any file that the model was given.
    given = [*project.pile.files, *load_pile(launch, project.pile.agent, keep_outside=True).files]
    barred = [file for file in given if _may_be_sent(file) and not bounds.admits(file.path)]
    probes = (probe for each in probes_by_rule(project).values() for probe in each)
    shown = frozenset(probe.id for probe in probes if not barred and bounds.admits(probe.file))
    return Subject(None, standings, texts, shown)


def _may_be_sent(file: PileFile) -> bool:
    return not file.kind.listed and (file.loads is Loads.ALWAYS or file.imported_by is not None)


def _policy_text(file: RuleFile, rules: Sequence[Rule]) -> tuple[str, Spans]:
    """Spans count bytes. Decoding stretch by stretch keeps them true where a byte is not UTF-8."""
    text = file.decode(file.content)
    is_utf16 = file.content[:2] in (b"\xff\xfe", b"\xfe\xff")
    source = text.encode() if is_utf16 else file.content.removeprefix(b"\xef\xbb\xbf")
    parts, offsets, done = [], {0: 0}, 0
    for cut in sorted({len(source), *(end for rule in rules for end in rule.span)}):
        parts.append(source[done:cut].decode(errors="replace"))
        offsets[cut], done = offsets[done] + len(parts[-1]), cut
    return "".join(parts), {rule.id: (offsets[rule.span.start], offsets[rule.span.end]) for rule in rules}


def _prose_spans(file: PileFile, rules: Sequence[Standing]) -> Spans:
    """Sentences share a line, so each is sought after the one before."""
    spans, done = {}, 0
    for rule in rules:
        first, last = file.span_of(rule.line, rule.end_line)
        text = rule.text.strip()
        start = file.source.find(text, max(first, done), last)
        spans[rule.id] = (start, start + len(text)) if start >= 0 else (first, last)
        done = spans[rule.id][1]
    return spans
