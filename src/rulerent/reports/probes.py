"""The results of checking and of drafting probes."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from rulerent.core.finding import Finding
from rulerent.core.probe import Probe
from rulerent.core.probing import Draft, ProbeCheck
from rulerent.core.prose import PileRule
from rulerent.corpus.probes import describe
from rulerent.reports.documents import error_document
from rulerent.reports.findings import finding_document, finding_heading
from rulerent.reports.format import Document
from rulerent.reports.layout import count, gist, printable, table
from rulerent.reports.plan import model_document, spending_document, spending_line

_MOST_RULES = 20


def check_lines(check: ProbeCheck) -> Iterator[Text]:
    for finding in check.findings:
        yield from _finding(finding)
    if check.unprobed:
        yield Text(f"Without a probe: {count(len(check.unprobed), 'rule')}", "bold")
        yield from _rule_table(check.unprobed[:_MOST_RULES], {})
        if rest := check.unprobed[_MOST_RULES:]:
            yield Text(f"  and {len(rest):,} more; --json lists them", "dim")
        yield Text()
    rules = count(len(check.of_rule) + len(check.unprobed), "rule")
    faults = f"{count(len(check.errors), 'error')}, {count(len(check.warnings), 'warning')}"
    yield Text(f"{count(len(check.probes), 'probe')} for {len(check.of_rule):,} of {rules}: {faults}.")
    if drafted := sum(probe.drafted_by is not None for probe in check.probes):
        yield Text(f"{count(drafted, 'draft')} to review: deleting its `drafted_by` line accepts a probe.")
    if check.stubs:
        yield Text(f"{count(check.stubs, 'stub')} not filled in, and never asked.")


def check_document(check: ProbeCheck) -> Document:
    refusal = check.refusal
    rules: dict[str, list[str]] = {probe.id: [] for probe in check.probes}
    for rule, probes in check.of_rule.items():
        for probe in probes:
            rules[probe.id].append(rule)
    return {
        **(error_document(refusal) if refusal else {}),
        "probes": [_probe(probe, rules[probe.id]) for probe in check.probes],
        "findings": [finding_document(finding) for finding in check.findings],
        "unprobed": [_rule(rule) for rule in check.unprobed],
        "stubs": check.stubs,
        "summary": {"error": len(check.errors), "warning": len(check.warnings)},
        "warnings": check.pile_warnings,
    }


def draft_lines(draft: Draft) -> Iterator[Text]:
    for title, reasons in (
        ("No mechanical check fits, says the model", draft.unfit),
        ("No draft passed the check", draft.failed),
        (f"Stopped by --{draft.spending.cap}", dict.fromkeys(draft.unasked, "")),
    ):
        if reasons:
            yield Text(f"{title}: {count(len(reasons), 'rule')}", "bold")
            yield from _rule_table([rule for rule in draft.rules if rule.id in reasons], reasons)
            yield Text()
    if draft.model and draft.rules:
        yield spending_line(draft.spending)
    for line in _outcome(draft):
        yield Text(printable(line))


def draft_document(draft: Draft) -> Document:
    def listed(reasons: Mapping[str, str]) -> list[Document]:
        return [{**_rule(rule), "why": reasons[rule.id]} for rule in draft.rules if rule.id in reasons]

    return {
        **(error_document(draft.refusal) if draft.refusal else {}),
        "complete": draft.complete,
        "file": draft.file,
        "loaded": draft.is_loaded,
        "model": draft.model and model_document(draft.model),
        "probes": [_probe(probe, [rule]) for rule, probes in draft.of_rule.items() for probe in probes],
        "stubs": 0 if draft.model else len(draft.rules),
        "unfit": listed(draft.unfit),
        "failed": listed(draft.failed),
        "unasked": draft.unasked,
        "spending": spending_document(draft.spending),
        "warnings": draft.warnings,
    }


def _outcome(draft: Draft) -> Iterator[str]:
    if draft.file is None:
        yield "Nothing was written." if draft.rules else "No rule needs a probe, so nothing was written."
        return
    if draft.model:
        probes = count(sum(map(len, draft.of_rule.values())), "probe")
        rules = count(len(draft.rules), "rule")
        yield f"Wrote {probes} for {len(draft.of_rule):,} of {rules} to {draft.file}."
        yield "Read each, and delete its `drafted_by` line to accept it."
    else:
        yield f"Wrote a brief and {count(len(draft.rules), 'stub')} to {draft.file}. No model was called."
        yield f'Tell your coding agent: "Follow the brief at the top of {draft.file}". Or give --model.'
    if not draft.is_loaded:
        yield f"The project does not read {draft.file} yet: add it to `probes` under [prose]."


def _finding(finding: Finding) -> Iterator[Text]:
    yield finding_heading(finding)
    yield Text(printable(f"  {finding.message}"))
    yield Text()


def _rule_table(rules: Sequence[PileRule], reasons: Mapping[str, str]) -> Iterator[Text]:
    rows = [
        [
            rule.id,
            f"{rule.file}:{rule.line}",
            reasons.get(rule.id) or gist(rule.text, 60),
        ]
        for rule in rules
    ]
    return table(rows)


def _probe(probe: Probe, rules: list[str]) -> Document:
    return {
        "id": probe.id,
        "file": probe.file,
        "line": probe.line,
        "rules": rules,
        "ask": probe.ask,
        "task": probe.task is not None,
        "class": probe.declared_class,
        "drafted_by": probe.drafted_by,
        "description": describe(probe),
    }


def _rule(rule: PileRule) -> Document:
    return {"id": rule.id, "file": rule.file, "line": rule.line, "text": rule.text}
