"""What every format of the report says of a rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulerent.core.effect import Arm
from rulerent.core.overview import Entry, EntryStatus, Overview
from rulerent.core.verdict import Verdict, advice
from rulerent.reports.layout import count
from rulerent.reports.verdicts import few_names

MARK = "rulerent report"
"""Near the top of every report, so that one may be written over."""
SIGNS = {
    EntryStatus.LOAD_BEARING: "●",
    EntryStatus.UNMEASURED: "◇",
    EntryStatus.BROKEN: "✕",
    EntryStatus.INCONCLUSIVE: "?",
    EntryStatus.EXPIRED: "↻",
    EntryStatus.NOT_MEASURED: "○",
}
MEANINGS = {
    "load-bearing": "Without this rule, results get worse.",
    "unmeasured": "Taking the rule out changed no score. That alone does not make it useless.",
    "broken": "Without this rule, results get better.",
    "inconclusive": "The measurement failed, so nothing is known of this rule.",
    "expired": "The rule, its probes or the model changed after it was measured.",
    "not-measured": "No measurement of this rule is on record, so it has no verdict.",
    "no-case": "Nothing exercises this rule. It is untested, not useless.",
    "redundant": "This rule acts, but others act in its place when it is gone.",
    "other-effect": "Without this rule a decision changes, but no case tells which is right.",
    "dead": "This rule is shown unable to fire.",
    "model-default": "The model complies without this rule.",
    "ignored": "The model fails with this rule too.",
    "undecided": "There are too few samples to tell.",
}
_CHANGED = {"rule": "its text", "probes": "its probes", "model": "the model"}


class Share(NamedTuple):
    """The rules of one kind, and what they weigh."""

    status: EntryStatus
    kind: str
    rules: int
    tokens: int


def status_words(status: EntryStatus) -> str:
    return "not measured" if status is EntryStatus.NOT_MEASURED else status


def kind(entry: Entry) -> str:
    """The reason of an unmeasured rule says more than its verdict."""
    return (entry.reason or entry.status) if entry.status is EntryStatus.UNMEASURED else entry.status


def label(entry: Entry) -> str:
    reason = f" ({entry.reason})" if entry.reason else ""
    older = f", under an older {_context(entry)}" if entry.is_older else ""
    return f"{status_words(entry.status)}{reason}{older}"


def meaning(entry: Entry) -> str:
    if entry.status is EntryStatus.EXPIRED:
        changed = " and ".join(_CHANGED[part] for part in entry.changes if part in _CHANGED)
        return f"It has no current verdict: {changed} changed after it was measured."
    return MEANINGS.get(kind(entry), MEANINGS[entry.status])


def next_step(entry: Entry) -> str:
    command = "rulerent ablate --prose" if entry.policy is None else "rulerent ablate"
    if entry.receipt is None:
        return f"Run {command}."
    reason = entry.reason if entry.reason in MEANINGS else "no-case"
    words = advice(entry.receipt.verdict, reason)
    if entry.reason == "model-default" and (entry.kept or entry.is_older or entry.drafted):
        words = "keep" if entry.kept else "before a cut, measure it on this pile with accepted probes"
    return f"{words.replace('a case', 'a probe') if entry.policy is None else words}.".capitalize()


def evidence(entry: Entry) -> Iterator[str]:
    """In whole sentences."""
    if (receipt := entry.receipt) is None:
        return
    if receipt.lost:
        yield f"Without it, {count(receipt.lost, 'case')} would go wrong."
    if receipt.gained:
        yield f"Without it, {count(receipt.gained, 'case')} would come right."
    if (sampling := receipt.sampling) and sampling.with_rule.scored and sampling.without_rule.scored:
        yield f"Passes: {passes(sampling.with_rule)} with it, {passes(sampling.without_rule)} without."
    if receipt.partners:
        yield f"It overlaps with {few_names(receipt.partners)}."
    if sampling and sampling.conflicts:
        yield f"It conflicts with {few_names(sampling.conflicts)}."
    if receipt.note:
        yield f"Note: {receipt.note.rstrip('.')}."


def caveats(entry: Entry) -> Iterator[str]:
    if entry.is_older:
        changed = "The pile has" if entry.policy is None else "The policy or its cases have"
        yield f"{changed} changed since this was measured, so it may no longer hold."
    if entry.receipt and (sampling := entry.receipt.sampling) and sampling.probes:
        yield f"It holds for {sampling.model} only, and for the {count(sampling.probes, 'probe')} asked."
        if entry.reason in ("model-default", "redundant", "ignored"):
            yield f"Without effect means under {100 * sampling.margin:g} points, not none."
        if sampling.packed:
            yield "Probes were packed into one call. That assumes that none sways another."
        if entry.drafted:
            yield f"Nobody has accepted {entry.drafted} of its probes, which a model drafted."
    if entry.withheld:
        yield f"Evidence is left out ({entry.withheld}): its source is gone, personal or outside the project."
    if entry.kept:
        yield "It is listed under keep."


def passes(arm: Arm) -> str:
    return f"{arm.passed} of {arm.scored}" + (f" ({arm.unscored} unscored)" if arm.unscored else "")


def signed(points: float) -> str:
    return f"{points:+.0f}".replace("-", "\N{MINUS SIGN}") if round(points) else "0"


def headline(overview: Overview) -> str:
    summary, rules = overview.summary, len(overview.entries)
    measured = sum(summary[EntryStatus(verdict)] for verdict in Verdict)
    if not rules:
        return f"{count(len(overview.findings), 'finding')}, and no rule measured"
    if not measured:
        return f"{count(rules, 'rule')}, none with a current verdict"
    return f"{summary[EntryStatus.LOAD_BEARING]:,} of {count(rules, 'rule')} shown to be load-bearing"


def reservations(entries: Sequence[Entry]) -> Iterator[str]:
    """What the headline's count must not be taken to say."""
    lacking = sum(entry.receipt is None for entry in entries)
    if 0 < lacking < len(entries):
        yield f"There is no current verdict for {count(lacking, 'rule')}."
    if older := sum(entry.is_older for entry in entries):
        yield f"The pile or the policy has changed since {count(older, 'verdict')}, marked as older."


def finding_words(overview: Overview) -> str:
    found = [count(number, severity) for severity, number in overview.severities.items() if number]
    where = " in the files that are not left out" if overview.omissions else ""
    if not overview.is_scanned:
        return "There is no agent config to scan."
    return f"The scan found {', '.join(found) or 'nothing provably wrong'}{where}."


def shares(entries: Sequence[Entry]) -> list[Share]:
    rules: Counter[tuple[EntryStatus, str]] = Counter()
    tokens: dict[tuple[EntryStatus, str], int] = defaultdict(int)
    for entry in entries:
        rules[entry.status, kind(entry)] += 1
        tokens[entry.status, kind(entry)] += entry.tokens
    order = sorted(rules, key=lambda key: (list(EntryStatus).index(key[0]), -tokens[key]))
    return [Share(*key, rules[key], tokens[key]) for key in order]


def share_words(share: Share) -> str:
    return status_words(share.status) + (f" ({share.kind})" if share.kind != share.status else "")


def effects(entries: Iterable[Entry]) -> list[tuple[Entry, float, tuple[float, float]]]:
    """The largest fall first. A failed measurement has no effect size."""
    found = [
        (entry, receipt.delta, receipt.sampling.interval)
        for entry in entries
        if (receipt := entry.receipt) and receipt.verdict is not Verdict.INCONCLUSIVE
        if receipt.delta is not None and receipt.sampling and receipt.sampling.interval
    ]
    return sorted(found, key=lambda each: each[1])


def _context(entry: Entry) -> str:
    return "pile" if entry.policy is None else "policy"


def models(entries: Iterable[Entry]) -> str:
    names = (one.receipt.sampling.model for one in entries if one.receipt and one.receipt.sampling)
    return " and ".join(dict.fromkeys(names))
