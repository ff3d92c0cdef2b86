"""`@path` imports that bring nothing in."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.loading.claude_code.reading import TEXT_TYPES
from rulerent.agents.loading.imports import imports_of
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.agents.prose_findings.wording import is_placeholder, is_tentative
from rulerent.core.counting import count
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.pile import Cause, Import, Kind, Loads, PileFile, Scope
from rulerent.disk.reading import is_file, is_folder

_DOCUMENT_TYPES = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")
_DATA_TYPES = (".json", ".yaml", ".yml", ".toml")
_PATH = re.compile(r"[A-Za-z0-9_ ./~-]+")
_REFUSALS = {
    Cause.TOO_DEEP: ("import-too-deep", Severity.ERROR, "Import it from a file nearer the top."),
    Cause.NOT_TEXT: ("import-wrong-type", Severity.WARNING, "Import a copy or a symlink that ends in .md."),
    Cause.UNAPPROVED: (
        "import-outside",
        Severity.NOTE,
        "Move the file inside, or approve it if you are asked.",
    ),
}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf")


def import_findings(survey: Survey) -> Iterator[Finding]:
    yield from _broken(survey)
    yield from _refused(survey)
    yield from _verbatim(survey)


def _broken(survey: Survey) -> Iterator[Finding]:
    missing: dict[tuple[Path, Import], tuple[PileFile, list[str]]] = {}
    for agent, file in survey.files():
        for each in file.imports:
            if not each.found and file.real.suffix.lower() in ("", *_DOCUMENT_TYPES):
                missing.setdefault((file.real, each), (file, []))[1].append(agent)
    for (_, each), (file, agents) in missing.items():
        place = survey.place(file, each.line)
        name = re.split(r"(?<=\w)[.,:;!?)]+$|[^\x00-\x7f]", each.written)[0]
        if name != each.written and is_file(file.real.parent / name) and "claude-code" in agents:
            consequence = (
                f"Claude Code takes what follows @{name} for a part of its name, so it is not imported."
            )
            yield finding(
                "import-broken", _severity(name, agents), place, consequence, "Put a space after it."
            )
        elif name.strip() and _is_meant(survey, file, each, name, place):
            consequence = f"There is no {survey.launch.shown(each.target)}, so @{name} brings nothing to"
            remedy = _remedy(survey, file, name)
            yield finding(
                "import-broken", _severity(name, agents), place, f"{consequence} {named(agents)}.", remedy
            )


def _severity(name: str, agents: list[str]) -> Severity:
    """`@src/app.ts` may be no more than a pointer, which the model can follow for itself."""
    return Severity.ERROR if name.endswith(".md") and "claude-code" in agents else Severity.WARNING


def _is_meant(survey: Survey, file: PileFile, each: Import, name: str, place: Place) -> bool:
    """Whether this is an import of a file that should be there, not a package, a person or a decorator."""
    suffix = Path(name).suffix.lower()
    stands_alone = place.text.lstrip("-* ") == f"@{name}"
    if not _PATH.fullmatch(name) or (not stands_alone and (is_placeholder(name) or is_tentative(place.text))):
        return False
    if _is_personal(survey, file, each):
        return False
    if suffix in _DOCUMENT_TYPES or (suffix in _DATA_TYPES and "/" not in name):
        return True
    if name == "README" or (stands_alone and name.startswith(("./", "../"))):
        return True
    head, _, rest = name.partition("/")
    is_rooted = head and rest and any(is_folder(base / head) for base in (file.real.parent, survey.tree.top))
    is_text = suffix[1:] in TEXT_TYPES
    return (is_text and stands_alone) or (bool(is_rooted) and (is_text or stands_alone))


def _is_personal(survey: Survey, file: PileFile, each: Import) -> bool:
    """A file that each person may or may not have."""
    if not each.target.is_relative_to(survey.tree.top):
        is_misrooted = each.written.startswith("/") and is_file(survey.tree.top / each.written[1:])
        return file.scope is not Scope.USER and not is_misrooted
    path = each.target.relative_to(survey.tree.top).as_posix()
    return (
        ".local." in each.target.name
        or survey.tree.ignores.covers(path)
        or survey.tree.is_opaque(each.target)
    )


def _remedy(survey: Survey, file: PileFile, name: str) -> str:
    for base in (survey.tree.top, file.path.parent):
        if is_file(meant := base / name.lstrip("/")):
            return (
                f"A path starts from the importing file: write @{os.path.relpath(meant, file.real.parent)}."
            )
    return "Correct the path, or delete the import."


def _refused(survey: Survey) -> Iterator[Finding]:
    everything = {(agent, file.path): file for agent, file in survey.files()}
    for (agent, _), file in everything.items():
        if file.cause not in _REFUSALS or file.path.suffix.lower() in _IMAGES:
            continue
        code, severity, remedy = _REFUSALS[file.cause]
        place = Place(file.shown, 1, "")
        if file.imported_by and (parent := everything.get((agent, file.imported_by))):
            place = survey.place(
                parent, next(each.line for each in parent.imports if each.target == file.path)
            )
        severity = Severity.WARNING if severity is Severity.ERROR and agent != "claude-code" else severity
        yield finding(
            code, severity, place, f"{named([agent])} does not load {file.shown}: {file.why}.", remedy
        )


def _verbatim(survey: Survey) -> Iterator[Finding]:
    """Only a line that is nothing but an import: "see @docs/x.md" still tells the model what to do."""
    lines: dict[Path, list[Place]] = defaultdict(list)
    for agent, file in survey.files():
        if agent == "codex" and file.kind is Kind.INSTRUCTIONS and file.loads is Loads.ALWAYS:
            for each in imports_of(survey.launch, file):
                place = survey.place(file, each.line)
                if is_file(each.target) and place.text.lstrip("-* ") == f"@{each.written}":
                    lines[file.real].append(place)
    for first, *others in lines.values():
        also = f" The same goes for {count(len(others), 'more line')}." if others else ""
        consequence = f"Codex has no imports: the model gets this line as it stands, not the file.{also}"
        remedy = "If Codex needs the text, paste it in, or say in words that the file must be read."
        yield finding("import-not-followed", Severity.WARNING, first, consequence, remedy)
