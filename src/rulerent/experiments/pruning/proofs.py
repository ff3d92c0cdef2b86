"""The cuts that `scan` proves: entries that another in the same file repeats or covers."""

from collections.abc import Iterator
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.finding import Finding
from rulerent.core.pruning import Removal
from rulerent.disk import inside
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.cut import Cut, ProseFile
from rulerent.experiments.scanning import scan
from rulerent.project.permission_files import ClaudeSettings, CodexRules, launch_for
from rulerent.syntax.naming import Namer
from rulerent.syntax.prose import split_prose

_ENTRIES = ("duplicate-entry", "covered-entry", "codex-duplicate", "codex-covered")
_PROSE = "rule-repeated"


def removable_findings(root: Path, cwd: Path) -> list[Finding] | None:
    """None where the project has no agent config."""
    try:
        findings = scan(cwd, user=False).findings
    except InputError as error:
        if error.slug != "no-agent-config":
            raise
        return None
    return [found for found in findings if found.removable and (root / found.file).is_relative_to(root)]


def propose_proven(choice: Choice, root: Path, findings: list[Finding]) -> None:
    for path in dict.fromkeys(finding.file for finding in findings):
        own = [finding for finding in findings if finding.file == path]
        repeats = [finding for finding in own if finding.code == _PROSE]
        entries = [finding for finding in own if finding.code in _ENTRIES]
        for cut, name in (
            *_prose_cuts(root, path, repeats),
            *_entry_cuts(root, path, entries, choice),
        ):
            choice.protect(*cut.place, None, (cut.removal.id, name), None)
            choice.propose(cut)
        for finding in own:
            if finding.code not in (*_ENTRIES, _PROSE):
                why = f"it never decides ({finding.code}), which is likely a slip to mend, and no repeat"
                choice.hold_back(_removal(finding, finding.text, finding.line), why)


def _prose_cuts(root: Path, path: str, findings: list[Finding]) -> Iterator[tuple[Cut, str]]:
    file = ProseFile((root / path).read_bytes() if findings else b"")
    rules = split_prose(file.content.decode(errors="replace"))
    lead_ins = {rule.lead_in for rule in rules}
    for finding in findings:
        found = [rule for rule in rules if rule.line == rule.end_line == finding.line]
        if len(found) == 1 and finding.related and finding.line not in lead_ins:
            removal = _removal(finding, found[0].id, finding.line)
            real = inside.real(root / path)
            first = next(rule for rule in rules if rule.line <= finding.related.line <= rule.end_line)
            yield Cut(removal, real, file, found[0], stand_ins=[(real, first.span)]), found[0].text


def _entry_cuts(root: Path, path: str, findings: list[Finding], choice: Choice) -> Iterator[tuple[Cut, str]]:
    if not findings:
        return
    kind = CodexRules if path.endswith(".rules") else ClaudeSettings
    try:
        file = kind(path, (root / path).read_bytes(), Namer(), launch_for(root, path))
    except InputError as error:
        for finding in findings:
            choice.hold_back(_removal(finding, finding.text, finding.line), str(error).rstrip("."))
        return
    real = inside.real(root / path)
    places = {rule: entry.place for rule, entry in file.entries.items()}
    for finding in findings:
        # A minified file has all on one line, so a place may fit several entries.
        alike = [rule for rule, at in places.items() if (at.line, at.text) == (finding.line, finding.text)]
        if len({rule.scopes for rule in alike}) > 1:
            choice.hold_back(
                _removal(finding, alike[0].id, finding.line), "it stands in two lists on one line"
            )
            continue
        is_own_twin = bool(alike) and finding.related == places[alike[0]]
        related = [rule for rule, at in places.items() if at == finding.related]
        for rule in alike[is_own_twin:]:
            covers = [(real, one.span) for one in related if one.scopes == rule.scopes]
            removal = _removal(finding, rule.id, rule.end_line)
            yield Cut(removal, real, file, rule, stand_ins=covers), finding.text


def _removal(finding: Finding, name: str, end_line: int) -> Removal:
    evidence = finding.consequence.rstrip(".")
    return Removal(name, None, finding.file, finding.line, end_line, finding.text, "proven", evidence)
