"""Rules that name a file or a folder that the project does not have."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from rulerent.agents.loading import lookup
from rulerent.agents.loading.tree import DEPENDENCIES, OUTPUT, Tree
from rulerent.agents.prose_findings.claims import Claim, claims
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.agents.prose_findings.wording import is_placeholder
from rulerent.core.finding import Finding, Severity, finding
from rulerent.disk.reading import is_folder
from rulerent.syntax.words import word_set

# Without an extension or a final slash, `docs/fix-typo` may be a branch and `tools/list` a method.
_PATH = re.compile(r"((?:[\w.-]+/)+(?:[\w.-]*\w\.[a-z][a-z0-9]{0,7})?)(?:[:#][\w:.#-]+)?", re.A)
_NAME = re.compile(r"(\w[\w.-]*\.(?:md|py|sh|ts|toml|ya?ml))(?:#[\w-]+)?", re.A)
_UPWARDS = re.compile(r"^(\.\.?/)+")
_RUN = re.compile(
    r"(?:(?:bash|sh|node|python3?|tsx|uv run(?: python)?)\s+)?([\w./-]+\.(?:sh|py|[mc]?[jt]s))(?:\s|$)"
)
_MADE = DEPENDENCIES | OUTPUT | word_set("tmp temp logs cache generated gen __generated__ worktrees")
_USUAL_FOLDERS = word_set("src lib app apps packages script scripts tools bin doc docs test tests config")
_FEW = 3
_AGENT_FOLDERS = word_set(".claude .cursor .codex .github .gemini .agents")


def path_findings(survey: Survey) -> Iterator[Finding]:
    tree = survey.tree
    by_file: dict[Path, dict[str, Claim]] = defaultdict(dict)
    for claim in claims(survey) if tree.complete else ():
        if path := _path_in(claim):
            by_file[claim.document.file.real].setdefault(path, claim)
    for paths in by_file.values():
        missing = {path: claim for path, claim in paths.items() if _is_missing(tree, claim, path)}
        adrift = {path for path, claim in missing.items() if not _anchors(tree, claim, path)}
        # A file that names many paths with no folder here is a template, or speaks of another project.
        is_foreign = len(adrift) > max(_FEW, len(paths) - len(missing))
        for path, claim in missing.items():
            if not (is_foreign and path in adrift):
                consequence = f"There is no {path}, so this rule misleads {named(claim.document.agents)}."
                place = survey.place(claim.document.file, claim.line)
                yield finding("path-missing", Severity.WARNING, place, consequence, _remedy(survey, path))


def _path_in(claim: Claim) -> str | None:
    run = _RUN.match(claim.text)
    if claim.form == "command" and not run:
        return None
    found = _PATH.fullmatch(run[1] if run else claim.text)
    if not found and (claim.is_needed or claim.form == "link"):
        found = _NAME.fullmatch(run[1] if run else claim.text)
    if not found or is_placeholder(found[1]) or re.search(r"\.local\.|(^|/)\.env", found[1]):
        return None
    return found[1] if _MADE.isdisjoint(found[1].split("/")) else None


def _is_missing(tree: Tree, claim: Claim, path: str) -> bool:
    """It starts from a folder that is there, or has the look of a project's own, and is found nowhere."""
    tail = _UPWARDS.sub("", path)
    bases = _anchors(tree, claim, path) or (_bases(tree, claim) if _looks_own(claim, path) else [])
    if not bases or _is_convention(tail) or _ends_some_path(tree, tail):
        return False
    places = [Path(os.path.normpath(base / path)) for base in bases]
    return not any(_may_exist(tree, place, path.endswith("/")) for place in places)


def _looks_own(claim: Claim, path: str) -> bool:
    """A bare `tests/` only says where things are to go, and `./a.svelte` may show a style of import."""
    head, slash, rest = path.removeprefix("./").partition("/")
    if slash:
        return head in _USUAL_FOLDERS and bool(rest)
    return claim.is_needed or claim.form != "code"


def _bases(tree: Tree, claim: Claim) -> list[Path]:
    file = claim.document.file
    return _folders_above(file.real, file.path, tree.top)


@lru_cache(maxsize=8)
def _folders_above(real: Path, path: Path, top: Path) -> list[Path]:
    return [base for base in {*real.parents, *path.parents} if base.is_relative_to(top)]


def _anchors(tree: Tree, claim: Claim, path: str) -> list[Path]:
    """The folders that hold the path's first folder, which shows where it starts from."""
    tail = _UPWARDS.sub("", path)
    head = path.removesuffix(tail) + tail.partition("/")[0]
    return [base for base in _bases(tree, claim) if is_folder(base / head)]


def _is_convention(path: str) -> bool:
    """`.claude/agents/` and `.tool/state.json` tell where a tool keeps things in any project."""
    head, _, rest = path.rstrip("/").partition("/")
    return head.startswith(".") and (head not in _AGENT_FOLDERS or "/" not in rest)


def _may_exist(tree: Tree, place: Path, as_folder: bool) -> bool:
    if lookup.exists(place) or tree.is_opaque(place):
        return True
    # TypeScript spells `a.ts` as `a.js`, and a `.example` or a `.in` is made into the real file.
    makers = (
        f"{place.name}.",
        f"{place.stem}.example.",
        *([f"{place.stem}.ts"] if place.suffix == ".js" else []),
    )
    if not as_folder and any(child.name.startswith(makers) for child in lookup.children(place.parent)):
        return True
    path = place.relative_to(tree.top).as_posix()
    return tree.ignores.covers(f"{path}/any" if as_folder else path)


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
