"""What is provably wrong with Claude Code's settings files and their permission entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.agents.claude.command_flaws import command_flaw
from rulerent.agents.claude.coverage import is_same
from rulerent.agents.claude.entries import Entry, entries_of
from rulerent.agents.claude.flaw import Flaw
from rulerent.agents.claude.path_flaws import path_flaw
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.pipelines import bypassed_pipelines, guards_pipeline
from rulerent.agents.claude.redundancy import idle_here, nearly_covered, redundant_entries
from rulerent.agents.claude.scopes import Fault, SettingsFile, as_intended
from rulerent.agents.claude.steps import brief
from rulerent.agents.claude.tool_flaws import form_flaw
from rulerent.agents.claude.trust import is_trusted
from rulerent.agents.launch import Launch
from rulerent.core.finding import Finding, Severity

# The line at fault is often the last of `env`, and is no entry that a reader of the JSON needs whole.
_CREDENTIAL = re.compile(r'("\w*(?:key|token|secret|password|headers)\w*"\s*:\s*")[^"]+', re.IGNORECASE)
_EFFECTS = {
    "allow": "This entry does not allow what it seems to.",
    "ask": "This entry does not bring the prompt that it seems to.",
    "deny": "This deny does not protect what it seems to.",
}
_INERT_EFFECTS = {
    "allow": "This entry allows nothing.",
    "ask": "This entry never brings a prompt.",
    "deny": "This deny protects nothing.",
}


def settings_findings(launch: Launch, files: Sequence[SettingsFile]) -> list[Finding]:
    """In the order of the files, and by line."""
    # A project is trusted by all who work in it, whatever this user has answered so far.
    permissions = Permissions(launch, files, trusted=True)
    findings = [finding for file in files if file.fault for finding in _voided(file, file.fault, launch)]
    flawed = _flawed(permissions.entries, launch)
    findings += flawed.values()
    sound = [entry for entry in permissions.entries if entry not in flawed and permissions.in_force(entry)]
    redundant = redundant_entries(permissions, sound)
    findings += [_redundant(entry, other) for entry, other in redundant.items()]
    left = [entry for entry in sound if entry not in redundant]
    idle = idle_here(permissions, left, is_trusted=is_trusted(launch))
    findings += [_idle(entry, other) for entry, other in idle.items()]
    findings += bypassed_pipelines(permissions, left)
    # Beside a rule for a pipeline, an allow for one command does more than one for all of Bash.
    if permissions.mode not in ("auto", "plan") and not any(map(guards_pipeline, sound)):
        others = nearly_covered([entry for entry in left if entry not in idle])
        findings += [_nearly_covered(entry, other) for entry, other in others.items()]
    order = {file.shown: number for number, file in enumerate(files)}
    return sorted(findings, key=lambda finding: (order[finding.file], finding.line))


def _voided(file: SettingsFile, fault: Fault, launch: Launch) -> Iterator[Finding]:
    intended = as_intended(file)
    entries = entries_of(intended, launch)
    counts = {name: sum(entry.list_name == name for entry in entries) for name in ("deny", "ask", "allow")}
    lost = [f"{count} {name} {'rule' if count == 1 else 'rules'}" for name, count in counts.items() if count]
    lost += ["its hooks"] if intended.document.get("hooks") else []
    loss = f"Lost with it: {', '.join(lost)}." if lost else "No rule, hook or setting in it applies."
    text = "".join(file.text.split("\n")[fault.line - 1 : fault.line]).strip()[:200]
    text = _CREDENTIAL.sub(r"\1@REDACTED@", text)
    consequence = f"Claude Code discards this whole file, because {fault.reason}. {loss}"
    yield Finding("voided-settings", Severity.ERROR, file.shown, fault.line, text, consequence, fault.remedy)
    # A misspelt entry will be just as wrong once the file loads.
    yield from (replace(finding, removable=False) for finding in _flawed(entries, launch).values())


def _flawed(entries: Sequence[Entry], launch: Launch) -> dict[Entry, Finding]:
    written = {(entry.place.file, entry.list_name, entry.text): entry for entry in entries}
    findings = {}
    for entry in entries:
        if flaw := entry_flaw(entry, launch):
            twins = [written.get((entry.place.file, entry.list_name, text)) for text in flaw.spellings]
            findings[entry] = _misspelt(entry, flaw, twins[0] if twins and all(twins) else None)
    return findings


def entry_flaw(entry: Entry, launch: Launch) -> Flaw | None:
    if "\ufffd" in entry.text:
        cause = "It has a character that is not UTF-8, which Claude Code reads as a replacement sign."
        return Flaw("not-utf-8", cause, advice="Type that character again, and save the file as UTF-8.")
    flaw = form_flaw(entry)
    if flaw or entry.is_bare:
        return flaw
    if entry.tool == "Bash":
        return command_flaw(entry, launch)
    return path_flaw(entry, launch) if entry.tool in ("Read", "Edit") else None


def _misspelt(entry: Entry, flaw: Flaw, twin: Entry | None) -> Finding:
    """`twin` is the right spelling, where the same list has that too."""
    severity = Severity.WARNING if entry.list_name == "allow" or flaw.is_doubtful else Severity.ERROR
    remedy = (
        f"Write {' and '.join(f'`{text}`' for text in flaw.spellings)}." if flaw.spellings else flaw.advice
    )
    effect = (_INERT_EFFECTS if flaw.is_inert else _EFFECTS)[entry.list_name]
    if twin:
        severity = Severity.WARNING
        remedy = f"Keep {brief(twin.text)} on line {twin.place.line}, which does the job."
    return Finding(
        flaw.code,
        Severity.NOTE if flaw.is_minor else severity,
        entry.place.file,
        entry.place.line,
        entry.text,
        flaw.cause if flaw.is_minor or flaw.is_doubtful else f"{effect} {flaw.cause}",
        remedy,
        twin.place if twin else None,
        removable=flaw.is_inert and entry.list_name == "allow",
    )


def _redundant(entry: Entry, other: Entry) -> Finding:
    is_near = other.place.file == entry.place.file
    where = f"on line {other.place.line}" if is_near else f"in {other.place.file}:{other.place.line}"
    remedy = "Delete it." if is_near else "Delete it, unless that file may change."
    if other.list_name != entry.list_name:
        code, severity = "overridden-entry", Severity.WARNING
        consequence = (
            f"This {entry.list_name} never decides: the {other.list_name} {brief(other.text)} {where} wins."
        )
        remedy = f"Delete it, or narrow the {other.list_name} rule."
    elif is_same(entry, other):
        code, severity = "duplicate-entry", Severity.NOTE
        consequence = f"The same entry stands {where}."
    else:
        code, severity = "covered-entry", Severity.NOTE
        consequence = f"{brief(other.text)} {where} already covers all that this entry matches."
    place = entry.place
    return Finding(
        code, severity, place.file, place.line, entry.text, consequence, remedy, other.place, is_near
    )


def _idle(entry: Entry, other: Entry) -> Finding:
    named = f"{brief(other.text)} in {other.place.file}:{other.place.line}"
    is_covered = other.list_name == entry.list_name
    if is_covered:
        cause = f"{named} already covers all that this entry matches."
    else:
        cause = f"This {entry.list_name} never decides here: the {other.list_name} {named} wins."
    if entry.scope == "local":
        rest = "It counts only when Claude Code is started in a subfolder, which skips that file."
        remedy = "Delete it, unless you start there."
    else:
        rest = "It counts only for those who lack that file."
        remedy = f"Narrow the {other.list_name} rule if this entry is meant for you too."
    code, severity = (
        ("nearly-covered-entry", Severity.NOTE) if is_covered else ("overridden-here", Severity.WARNING)
    )
    place = entry.place
    return Finding(code, severity, place.file, place.line, entry.text, f"{cause} {rest}", remedy, other.place)


def _nearly_covered(entry: Entry, other: Entry) -> Finding:
    consequence = (
        f"{brief(other.text)} on line {other.place.line} already allows every command. "
        "All that this entry does is to make its commands prompt when they end in `&`."
    )
    remedy = f"Delete {brief(other.text)} if only some commands are meant to pass, else delete this entry."
    place = entry.place
    return Finding(
        "nearly-covered-entry",
        Severity.NOTE,
        place.file,
        place.line,
        entry.text,
        consequence,
        remedy,
        other.place,
    )
