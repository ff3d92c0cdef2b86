"""How often each rule decided a logged call, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

from rulerent.core.traffic import PolicyUse, Replay, RuleUse, Traffic, iso_time
from rulerent.reports.format import Document
from rulerent.reports.layout import Cell, count, gist, printable, shortened, table

_CAUTION = (
    "Not seen is no proof that a rule is useless: these logs may lack the call that it is for. "
    "That holds most of all for a deny, which is there for the day that has not come."
)


def replay_document(replay: Replay) -> Document:
    reading, traffic = replay.reading, replay.traffic
    undecided = sum((policy.undecided for policy in replay.policies), Counter[str]())
    unknown = undecided.pop("unknown", 0)
    return {
        "files": reading.files,
        "lines": reading.lines,
        "bad_lines": reading.bad_lines,
        "calls": traffic.calls,
        "distinct": traffic.distinct,
        "left_out": traffic.elsewhere,
        "unproven": reading.unproven,
        "unknown": unknown,
        "failed": undecided.total(),
        "first": iso_time(traffic.first),
        "last": iso_time(traffic.last),
        "agents": traffic.by_agent,
        "logged": traffic.by_fate,
        "trials": replay.trials,
        "policies": [_policy(policy) for policy in replay.policies],
        "rules": [_rule(policy, rule) for policy in replay.policies for rule in policy.rules],
        "prompted": replay.prompted,
        "prompts": [asdict(prompt) | {"last": iso_time(prompt.last)} for prompt in replay.prompts],
        "draft": replay.draft and asdict(replay.draft),
        "warnings": replay.warnings,
    }


def _policy(policy: PolicyUse) -> Document:
    return {
        "policy": policy.name,
        "kind": policy.kind,
        "agent": policy.agent,
        "decisions": dict(policy.decisions),
        "undecided": dict(policy.undecided),
    }


def _rule(policy: PolicyUse, rule: RuleUse) -> Document:
    return {
        "id": rule.id,
        "text": rule.text,
        "file": rule.file,
        "line": rule.line,
        "policy": policy.name,
        "effect": rule.effect,
        "status": rule.status,
        "decided": rule.decided,
        "shared": rule.shared,
        "failed": rule.failed,
        "last": iso_time(rule.last),
        "note": rule.doubt,
    }


def replay_lines(replay: Replay) -> Iterator[Text]:
    traffic = replay.traffic
    yield Text(
        f"Replayed {count(traffic.calls, 'call')} ({traffic.distinct:,} distinct) from "
        f"{count(replay.reading.files, 'log')}{_period(traffic)}.",
        "bold",
    )
    yield Text(f"As logged: {_tally(Counter(traffic.by_fate))}.")
    if traffic.elsewhere:
        yield Text(f"Left out {count(traffic.elsewhere, 'call')} made elsewhere; --all-projects takes all.")
    for policy in replay.policies:
        yield from _policy_lines(policy, traffic)
    if any(rule.status == "not-seen" for policy in replay.policies for rule in policy.rules):
        yield Text(f"\n{_CAUTION}", "yellow")
    if replay.prompts:
        yield Text(
            f"\nNo rule covers {count(replay.prompted, 'call')} that would prompt. Most often:", "bold"
        )
        rows = [
            [f"{each.count:,}", _day(each.last), each.agent, each.tool, shortened(each.subject, 80)]
            for each in replay.prompts
        ]
        yield from table(rows, ("CALLS", "LAST", "AGENT", "TOOL", "INPUT"), right=[0])
    if draft := replay.draft:
        yield Text(
            f"\nWrote {count(draft.cases, 'case')} to {printable(draft.file)}, with secrets masked in "
            f"{draft.masked:,}. Masking can miss one, so read the file before you commit it."
        )
        yield Text("Next: label each case or delete it, and add the file to a policy's `corpus`.")
    else:
        yield Text("\nNext: add `--draft calls.jsonl` to write these calls as a corpus for you to label.")


def _policy_lines(policy: PolicyUse, traffic: Traffic) -> Iterator[Text]:
    def having(*statuses: str) -> list[RuleUse]:
        return [rule for rule in policy.rules if rule.status in statuses]

    yield Text.assemble(
        "\n",
        (printable(policy.name), "bold"),
        f": {count(len(policy.rules), 'rule')}; {_tally(policy.decisions) or 'no decision'}",
        (f"; not counted: {_tally(policy.undecided)}" if policy.undecided else "", "yellow"),
    )
    if active := sorted(having("decided", "shared"), key=lambda rule: (-rule.decided, -rule.shared)):
        rows = [
            [f"{rule.decided:,}", f"{rule.shared or ''}", _day(rule.last), *_cells(rule)] for rule in active
        ]
        heads = ("DECIDED", "SHARED" if any(rule.shared for rule in active) else "", "LAST", "RULE", "WHERE")
        yield from table(rows, heads, right=[0, 1])
    if unseen := having("not-seen"):
        yield Text(f"  Not seen in {count(policy.decisions.total(), 'call')}{_period(traffic)}:")
        yield from _indented([_cells(rule) for rule in unseen])
    unmeasured = having("not-measured")
    for doubt in dict.fromkeys(rule.doubt or "" for rule in unmeasured):
        yield Text(f"  Not measured, since {printable(doubt)}:")
        yield from _indented([_cells(rule) for rule in unmeasured if rule.doubt == doubt])


def _cells(rule: RuleUse) -> list[Cell]:
    name = gist(rule.id, 70)
    return [
        f"{rule.effect:5} {name}" if rule.effect else name,
        Text(printable(f"{rule.file}:{rule.line}"), "dim"),
    ]


def _indented(rows: Sequence[Sequence[Cell]]) -> Iterator[Text]:
    return (Text("  ") + line for line in table(rows))


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.most_common())


def _period(traffic: Traffic) -> str:
    first, last = _day(traffic.first), _day(traffic.last)
    if not first:
        return ""
    return f" on {first}" if first == last else f" between {first} and {last}"


def _day(time: float | None) -> str:
    return (iso_time(time) or "")[:10]
