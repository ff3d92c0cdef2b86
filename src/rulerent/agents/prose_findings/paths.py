"""Rules that name a file or a folder that the project does not have."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.loading import disk
from rulerent.agents.loading.tree import DEPENDENCIES, OUTPUT, Tree
from rulerent.agents.prose_findings.claims import Claim, claims
from rulerent.agents.prose_findings.survey import Survey, finding, named
from rulerent.agents.prose_findings.wording import is_placeholder
from rulerent.core.finding import Finding, Severity
from rulerent.syntax.words import word_set

# Without an extension or a final slash, `docs/fix-typo` may be a branch and `tools/list` a method.
_PATH = re.compile(r"((?:[\w.-]+/)+(?:[\w.-]*\w\.[a-z][a-z0-9]{0,7})?)(?:[:#][\w:.#-]+)?", re.A)
_RUN = re.compile(
    r"(?:(?:bash|sh|node|python3?|tsx|uv run(?: python)?)\s+)?([\w./-]+\.(?:sh|py|[mc]?[jt]s))(?:\s|$)"
)
_MADE = DEPENDENCIES | OUTPUT | word_set("tmp temp logs cache generated gen __generated__ worktrees")
_AGENT_FOLDERS = word_set(".claude .cursor .codex .github .gemini .agents")


def path_findings(survey: Survey) -> Iterator[Finding]:
    checked = set()
    for claim in claims(survey) if survey.tree.complete else ():
        file, path = claim.document.file, _path_in(claim)
        if not path or (file.real, path) in checked:
            continue
        checked.add((file.real, path))
        if not _is_missing(survey.tree, claim, path):
            continue
        consequence = f"There is no {path}, so this rule misleads {named(claim.document.agents)}."
        remedy = _remedy(survey, path)
        yield finding("path-missing", Severity.WARNING, survey.place(file, claim.line), consequence, remedy)


def _path_in(claim: Claim) -> str | None:
    run = _RUN.match(claim.text)
    if claim.form == "command" and not run:
        return None
    found = _PATH.fullmatch(run[1] if run else claim.text)
    if not found or is_placeholder(found[1]) or re.search(r"\.local\.|(^|/)\.env", found[1]):
        return None
    return found[1] if _MADE.isdisjoint(found[1].split("/")) else None


def _is_missing(tree: Tree, claim: Claim, path: str) -> bool:
    """Its first folder is there, which shows where it starts from, and the rest is found nowhere."""
    file = claim.document.file
    starts = {file.path.parent, *file.real.parents, *file.path.parents}
    bases = [base for base in starts if base.is_relative_to(tree.top)]
    tail = re.sub(r"^(\.\.?/)+", "", path)
    head = path.removesuffix(tail) + tail.partition("/")[0]
    places = [Path(os.path.normpath(base / path)) for base in bases if disk.is_folder(base / head)]
    if not places or _is_convention(tail) or _ends_some_path(tree, tail):
        return False
    return not any(_may_exist(tree, place, path.endswith("/")) for place in places)


def _is_convention(path: str) -> bool:
    """`.claude/agents/` and `.tool/state.json` tell where a tool keeps things in any project."""
    head, _, rest = path.rstrip("/").partition("/")
    return head.startswith(".") and (head not in _AGENT_FOLDERS or "/" not in rest)


def _may_exist(tree: Tree, place: Path, is_folder: bool) -> bool:
    if disk.exists(place) or tree.is_opaque(place):
        return True
    # TypeScript spells `a.ts` as `a.js`, and a `.example` or a `.in` is made into the real file.
    makers = (
        f"{place.name}.",
        f"{place.stem}.example.",
        *([f"{place.stem}.ts"] if place.suffix == ".js" else []),
    )
    if not is_folder and any(child.name.startswith(makers) for child in disk.children(place.parent)):
        return True
    path = place.relative_to(tree.top).as_posix()
    return tree.ignores.covers(f"{path}/any" if is_folder else path)


def _ends_some_path(tree: Tree, path: str) -> bool:
    folder, _, name = path.rstrip("/").rpartition("/")
    ending = f"/{folder}/" if folder else "/"
    return any(f"/{key}".endswith(ending) for key in tree.folders_with(name))


def _remedy(survey: Survey, path: str) -> str:
    name = Path(path).name
    folders = survey.tree.folders_with(name)
    if len(folders) == 1:
        return f"Correct it, perhaps to {survey.launch.shown(survey.tree.top / folders[0] / name)}."
    return "Correct the path, or delete the rule."
