"""CLAUDE.md, rules and the AGENTS.md fallback, from the outermost scope inwards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.claude_code.options import Options
from rulerent.agents.loading.claude_code.reading import condition, read
from rulerent.agents.loading.folders import inwards, repository
from rulerent.agents.loading.imports import Importer, settled
from rulerent.agents.loading.tree import tree_of
from rulerent.core.pile import Cause, Kind, Loads, PileFile, Scope
from rulerent.disk import inside
from rulerent.disk.reading import is_file

HOPS = 4
_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
_NEAR_MISSES = (".md", ".mdc", ".mdx", ".markdown", ".txt")


def instructions(launch: Launch, options: Options) -> list[PileFile]:
    seen: set[Path] = set()
    reader = _Reader(launch, options, seen)
    found = list(reader.outer_scopes()) if launch.user else []
    chain = [folder for folder in inwards(launch, _top(launch)) if folder != folder.parent]
    # Around a worktree that lies in its main checkout, only the personal file loads.
    around = _of_main_checkout(launch, chain)
    own = [list(reader.local(folder) if folder in around else reader.folder(folder)) for folder in chain]
    shadow = _shadow(launch, chain, [*found, *(file for group in own for file in group)])
    # The fallback does not see through a symlink to a file that the user's scope has loaded: it loads again.
    paths = {folder / name for folder in chain for name in _FALLBACKS} if shadow is None else set()
    seen -= {file.real for file in found if file.path not in paths} & set(map(inside.real, paths))
    for folder, group in zip(chain, own, strict=True):
        if folder in around:
            found += group
            continue
        # The file beside it is the one that should import it.
        beside = shadow and _shadow(launch, [folder], group)
        found += [*group, *reader.fallbacks(folder, beside or shadow), *reader.misnamed(folder)]
    # Of the files that load later, only AGENTS.md gains from an approval of imports from outside.
    unapproved = _Reader(launch, replace(options, imports_from_outside=False), seen)
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude")
    for folder in tree_of(launch).holding(names, below=launch.cwd):
        if folder.name != ".claude":
            group = list(unapproved.folder(folder))
            group += reader.fallbacks(folder, shadow or _shadow(launch, [folder], group))
            found += [_when_used(file, launch.shown(folder)) for file in group]
    return settled(found)


def _top(launch: Launch) -> Path:
    return Path(launch.cwd.anchor) if launch.user else repository(launch)


def _of_main_checkout(launch: Launch, folders: list[Path]) -> set[Path]:
    main, own = launch.main_checkout, launch.git_root
    if main is None or own is None:
        return set()
    return {folder for folder in folders if folder.is_relative_to(main) and not folder.is_relative_to(own)}


def _shadow(launch: Launch, folders: list[Path], found: list[PileFile]) -> PileFile | None:
    """The nearest file that turns the AGENTS.md fallback off, even if it came in as an import."""
    paths = {folder / name for folder in folders for name in _OWN} - {launch.claude_dir / "CLAUDE.md"}
    return next((file for file in reversed(found) if file.loads is Loads.ALWAYS and file.path in paths), None)


def _when_used(file: PileFile, folder: str) -> PileFile:
    why = f"{file.why} in {folder}/" if file.why else f"when a file in {folder}/ is used"
    return files.conditional(file, why)


class _Reader:
    def __init__(self, launch: Launch, options: Options, seen: set[Path]) -> None:
        self._launch, self._options = launch, options
        self._importer = Importer(launch, HOPS, partial(read, launch, options), seen)

    def outer_scopes(self) -> Iterator[PileFile]:
        managed, user = self._launch.managed_dir, self._launch.claude_dir
        yield from self._file(managed / "CLAUDE.md", Kind.INSTRUCTIONS, Scope.MANAGED)
        yield from self._options.managed_prose
        yield from self._rules(managed / ".claude/rules", Scope.MANAGED)
        yield from self._file(user / "CLAUDE.md", Kind.INSTRUCTIONS, Scope.USER)
        yield from self._rules(user / "rules", Scope.USER)

    def folder(self, folder: Path) -> Iterator[PileFile]:
        yield from self._file(folder / "CLAUDE.md", Kind.INSTRUCTIONS)
        yield from self._file(folder / ".claude/CLAUDE.md", Kind.INSTRUCTIONS)
        yield from self._rules(folder / ".claude/rules")
        yield from self.local(folder)

    def local(self, folder: Path) -> Iterator[PileFile]:
        return self._file(folder / "CLAUDE.local.md", Kind.INSTRUCTIONS, Scope.LOCAL)

    def fallbacks(self, folder: Path, shadow: PileFile | None) -> Iterator[PileFile]:
        for name in _FALLBACKS:
            if shadow is None:
                yield from self._file(folder / name, Kind.INSTRUCTIONS)
            elif file := files.find(self._launch, folder / name, Kind.INSTRUCTIONS):
                why = f"AGENTS.md is only a fallback, and there is {shadow.shown}"
                yield files.never(file, Cause.SHADOWED, why, shadow.path)

    def misnamed(self, folder: Path) -> Iterator[PileFile]:
        for name in (*_OWN, "AGENTS.md"):
            yield from files.miscased(self._launch, folder / name, Kind.INSTRUCTIONS)
        if is_file(path := folder / ".claude/CLAUDE.local.md"):
            why = "CLAUDE.local.md belongs beside .claude, not inside it"
            yield files.misnamed(self._launch, path, Kind.INSTRUCTIONS, why, Scope.LOCAL)

    def _rules(self, folder: Path, scope: Scope | None = None) -> Iterator[PileFile]:
        for path in lookup.files_below(folder):
            if path.name.endswith(".md"):
                # Each file answers for itself: an import of a rule with `paths` loads at the start.
                for file in self._file(path, Kind.RULE, scope):
                    yield files.conditional(file, why) if (why := condition(file)) else file
            elif path.suffix.lower() in _NEAR_MISSES:
                yield files.misnamed(self._launch, path, Kind.RULE, "a rule's name must end in .md", scope)

    def _file(self, path: Path, kind: Kind, scope: Scope | None = None) -> Iterator[PileFile]:
        if lookup.exists(path):
            yield from self._importer.follow(files.unread(self._launch, path, kind, scope))
