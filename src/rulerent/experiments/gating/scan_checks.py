"""What the gate takes from `scan`: its errors, and the tokens that load on every call."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.agents.loading import title_of
from rulerent.core.finding import Finding, Severity
from rulerent.core.gate import Breach
from rulerent.core.lock import Ceiling, KnownError, Load, Lock
from rulerent.core.pile import Loads
from rulerent.core.scan import Scan
from rulerent.experiments.gating.checkout import relative
from rulerent.experiments.gating.masking import excerpt, storable
from rulerent.experiments.receipts.basis import short_hash


@dataclass(frozen=True)
class Look:
    findings: tuple[Finding, ...] = ()
    """The errors alone."""
    loads: tuple[Load, ...] = ()
    guards: int = 0

    @property
    def errors(self) -> list[KnownError]:
        return [_known(finding) for finding in self.findings]

    @property
    def ceilings(self) -> list[Ceiling]:
        totals: Counter[str] = Counter()
        for load in self.loads:
            totals[load.agent] += load.tokens
        return [Ceiling(agent, tokens) for agent, tokens in totals.items()]


def look_of(scan: Scan, root: Path) -> Look:
    findings = tuple(
        replace(finding, file=storable(relative(finding.file, root)))
        for finding in scan.findings
        if finding.severity is Severity.ERROR
    )
    loads = tuple(
        Load(one.agent, storable(relative(file.path, root)), file.size.tokens.mid)
        for one in scan.agents
        for file in one.weight.files
        if file.loads is Loads.ALWAYS
    )
    return Look(findings, loads, sum(one.controls.own_guards for one in scan.agents if one.controls))


def scan_breaches(look: Look, lock: Lock) -> Iterator[Breach]:
    known = Counter((error.file, error.code, error.hash) for error in lock.errors)
    for finding, error in zip(look.findings, look.errors, strict=True):
        known[error.file, error.code, error.hash] -= 1
        if known[error.file, error.code, error.hash] < 0:
            place = error.file, finding.line
            yield Breach("new-error", error.code, *place, finding.consequence, finding.remedy, error.text)
    ceilings = {ceiling.agent: ceiling.tokens for ceiling in lock.ceilings}
    for today in look.ceilings:
        if today.tokens > (ceiling := ceilings.get(today.agent, 0)):
            yield _too_heavy(today, ceiling, look, lock)


def _known(finding: Finding) -> KnownError:
    return KnownError(finding.file, finding.code, excerpt(finding.text), short_hash(finding.text.split()))


def _too_heavy(today: Ceiling, ceiling: int, look: Look, lock: Lock) -> Breach:
    before = {load.file: load.tokens for load in lock.loads if load.agent == today.agent}
    growth = {
        load.file: load.tokens - before.get(load.file, 0) for load in look.loads if load.agent == today.agent
    }
    file = max(sorted(growth), key=growth.__getitem__)
    problem = (
        f"{title_of(today.agent)} loads about {today.tokens:,} tokens on every call, and the ceiling is "
        f"{ceiling:,}. {file} grew most, by {growth[file]:,}."
    )
    remedy = f"Cut {today.tokens - ceiling:,} here or elsewhere: `rulerent prune` shows what can go."
    return Breach("over-ceiling", today.agent, file, 1, problem, remedy)
