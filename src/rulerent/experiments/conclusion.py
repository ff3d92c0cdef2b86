"""Makes a sweep of what was observed, and keeps its receipts."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.core.record import Effort, RuleResult, Sweep
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import Observations
from rulerent.experiments.receipts.basis import policy_bases
from rulerent.experiments.receipts.issuing import keep_receipts, policy_receipt
from rulerent.syntax.rule_file import RuleFile


@dataclass(frozen=True)
class Swept:
    assignment: Assignment
    seen: Observations
    results: Sequence[RuleResult]


def conclude(root: Path, swept: Sequence[Swept], *, exhaustive: bool, effort: Effort) -> Sweep:
    receipts = []
    for one in swept:
        bases = policy_bases(one.assignment.policy, one.assignment.cases)
        receipts += [policy_receipt(result, bases[result.rule.id]) for result in one.results]
    warnings = [warning for one in swept for warning in (*one.assignment.warnings, *one.seen.warnings)]
    return Sweep(
        "exhaustive" if exhaustive else "screened",
        effort.trials,
        tuple(one.seen.baseline for one in swept),
        tuple(_shown(one.assignment, result) for one in swept for result in one.results),
        tuple(dict.fromkeys([*warnings, *keep_receipts(root, receipts)])),
        effort.cached,
        effort.engine_runs,
        why_not_warm={one.assignment.name: one.seen.why_not_warm for one in swept if one.seen.why_not_warm},
    )


def _shown(assignment: Assignment, result: RuleResult) -> RuleResult:
    if not assignment.single:
        return result
    return replace(result, diff=_diff(assignment.policy.file_of(result.rule), result.rule))


def _diff(file: RuleFile, rule: Rule) -> str:
    variant = file.without([rule])
    before, after = (file.decode(content).splitlines() for content in (file.content, variant or b""))
    target = "/dev/null" if variant is None else f"b/{file.path}"
    return "".join(
        f"{line}\n"
        for line in difflib.unified_diff(before, after, f"a/{file.path}", target, n=2, lineterm="")
    )
