"""Files that were written for an agent and never reach it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.core.counting import count
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.pile import Cause, Kind, PileFile
from rulerent.syntax.words import word_set

_ABOUT_THE_FOLDER = word_set("readme index license changelog contributing template _template claude agents")
_COPIED_SHARE = 0.8

_PLAIN = {
    Cause.TOO_LARGE: ("file-too-large", Severity.ERROR, "Shorten it, or split it."),
    Cause.UNREADABLE: ("file-unreadable", Severity.ERROR, "Put a readable file in its place, or delete it."),
    Cause.UNTRUSTED: ("project-untrusted", Severity.NOTE, "Change its trust_level if that is not meant."),
}


def unloaded_findings(survey: Survey) -> Iterator[Finding]:
    yield from _plain(survey)
    yield from _misnamed(survey)
    yield from _shadowed(survey)


def _plain(survey: Survey) -> Iterator[Finding]:
    agents: dict[tuple[str, Cause, str], list[str]] = defaultdict(list)
    for agent, file in survey.files():
        if file.cause in _PLAIN:
            agents[file.shown, file.cause, file.why].append(agent)
    for (shown, cause, why), who in agents.items():
        code, severity, remedy = _PLAIN[cause]
        yield finding(code, severity, Place(shown, 1, ""), f"None of it reaches {named(who)}: {why}.", remedy)


def _misnamed(survey: Survey) -> Iterator[Finding]:
    groups: dict[str, list[tuple[str, PileFile]]] = defaultdict(list)
    for agent, file in survey.files():
        is_aside = file.kind is not Kind.INSTRUCTIONS and file.path.stem.lower() in _ABOUT_THE_FOLDER
        if file.cause is not Cause.WRONG_NAME or is_aside or not file.source.strip():
            continue
        if not survey.is_mentioned(file):
            groups[file.why].append((agent, file))
    for why, group in groups.items():
        first, *others = dict.fromkeys(file.shown for _, file in group)
        also = f" The same goes for {count(len(others), 'other file')}." if others else ""
        consequence = f"This file never reaches {named(agent for agent, _ in group)}: {why}.{also}"
        place = Place(first, 1, Path(first).name)
        yield finding("file-misnamed", Severity.WARNING, place, consequence, "Rename or move it.")


def _shadowed(survey: Survey) -> Iterator[Finding]:
    everything = {(agent, file.path): file for agent, file in survey.files()}
    nested = []
    for (agent, _), file in everything.items():
        winner = everything.get((agent, file.displaced_by)) if file.displaced_by else None
        if winner is None or not file.source.strip():
            continue
        if file.kind.listed:
            yield from _name_taken(survey, agent, file, winner)
        elif winner.cause is Cause.EMPTY:
            consequence = f"This file is empty, and still hides {file.shown}: {named([agent])} loads neither."
            yield finding(
                "empty-override", Severity.ERROR, Place(winner.shown, 1, ""), consequence, "Delete it."
            )
        elif agent == "codex" and not file.outside and not survey.is_mentioned(file):
            consequence = f"Codex never loads this file: it takes {winner.shown} in its place."
            remedy = "If both are meant to hold, put their text into one."
            place, other = Place(file.shown, 1, ""), Place(winner.shown, 1, "")
            yield finding("agents-md-overridden", Severity.NOTE, place, consequence, remedy, other)
        elif agent == "claude-code" and _is_forgotten(survey, file):
            if survey.launch.cwd in _owner(file).parents:
                nested.append(file)
            else:
                yield _fallback_off(survey, file, winner)
    if nested:
        also = f", nor {count(len(nested) - 1, 'other')} like it" if nested[1:] else ""
        consequence = (
            f"Claude Code does not load this file when it works in its folder{also}: {nested[0].why}."
        )
        remedy = "If it is meant for Claude Code too, put a CLAUDE.md beside it that holds @AGENTS.md."
        yield finding("agents-md-shadowed", Severity.NOTE, Place(nested[0].shown, 1, ""), consequence, remedy)


def _name_taken(survey: Survey, agent: str, file: PileFile, winner: PileFile) -> Iterator[Finding]:
    if file.source != winner.source and not file.outside:
        consequence = f"{named([agent])} does not list this {file.kind}: {file.why}."
        place, other = Place(file.shown, 1, ""), Place(winner.shown, 1, "")
        yield finding("name-taken", Severity.WARNING, place, consequence, "Rename or delete one.", other)


def _owner(file: PileFile) -> Path:
    return file.path.parent.parent if file.path.parent.name == ".claude" else file.path.parent


def _is_forgotten(survey: Survey, file: PileFile) -> bool:
    """Nothing that Claude Code loads points to it, or repeats most of it."""
    sources = [d.file.source for d in survey.documents if "claude-code" in d.agents]
    if file.outside or any("AGENTS.md" in source for source in sources):
        return False
    # An AGENTS.md that only sends other agents on to CLAUDE.md has nothing for Claude Code.
    lines = [line.strip() for line in file.source.splitlines() if line.strip()]
    if "CLAUDE.md" in file.source and len(lines) <= 15:
        return False
    known = {line.strip() for source in sources for line in source.splitlines()}
    return sum(line in known for line in lines) < _COPIED_SHARE * len(lines)


def _fallback_off(survey: Survey, file: PileFile, winner: PileFile) -> Finding:
    readers = survey.readers(file)
    others = f" It reaches only {named(readers)}." if readers else ""
    consequence = f"Claude Code never loads this file: {file.why}, which does not import it.{others}"
    remedy = "If it is meant for Claude Code too, import it with a line such as @AGENTS.md."
    place, other = Place(file.shown, 1, file.path.name), Place(winner.shown, 1, "")
    return finding("agents-md-shadowed", Severity.WARNING, place, consequence, remedy, other)
