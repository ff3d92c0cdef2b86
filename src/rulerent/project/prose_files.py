"""Which files make up the pile of an experiment."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import LOADERS, files, likeliest_pile, lookup, title_of
from rulerent.core.errors import InputError
from rulerent.core.pile import Cause, Kind, Loads, PileFile
from rulerent.disk import inside
from rulerent.disk.globs import matches
from rulerent.disk.home import expanded
from rulerent.disk.missing import path_hint
from rulerent.project.prose_config import ProseConfig
from rulerent.project.root import CONFIG_NAME


class ProseFiles:
    """The project's own: the user's and the managed files differ from one machine to the next."""

    def __init__(self, launch: Launch, config: ProseConfig, allowed: Collection[Path]) -> None:
        self._launch = launch
        self._allowed = [inside.real(launch.cwd / expanded(path)) for path in allowed]
        self.warnings: list[str] = []
        kind = (config.model or "").partition(":")[0]
        program = kind if kind in LOADERS else None
        if program and config.agent not in (None, program):
            message = f"`agent` is {config.agent}, but the model is {kind}:, which loads its own. Remove it."
            raise InputError(message, slug="bad-config", file=CONFIG_NAME)
        chosen = program or config.agent
        launch = replace(launch, approves_imports=bool(allowed))
        pile = likeliest_pile(launch, [chosen] if chosen else list(LOADERS), keep_outside=True)
        self.agent = pile.agent
        self._loaded = [file for file in pile.files if not file.kind.listed and file.kind is not Kind.SETTING]
        always = [file for file in self._loaded if file.loads is Loads.ALWAYS]
        named = self._with_imports([self._named(path, program) for path in self._paths(config.files)])
        self.sent = self._permitted(always if program or not named else named)
        """In the order in which the model gets them."""
        self._warn_of_imports()
        measured = {file.real for file in named or always}
        self.measured = [file for file in self.sent if file.real in measured]

    def _paths(self, entries: Collection[str]) -> Iterator[Path]:
        root = self._launch.root
        for entry in entries:
            names = [entry] if lookup.exists(root / entry) else matches(root, entry, hidden=True)
            paths = [root / name for name in names]
            if not paths:
                message = f"`files` under [prose] has {entry!r}, which matches no file. Correct it."
                raise InputError(message + path_hint(root, entry), slug="no-file", file=CONFIG_NAME)
            yield from paths

    def _named(self, path: Path, program: str | None) -> PileFile:
        given = files.unread(self._launch, path, Kind.INSTRUCTIONS)
        if not may_send(given, self._allowed):
            raise InputError(f"{refusal(given)} Or take it out of `files`.", slug="outside-file")
        found = next((file for file in self._loaded if file.real == given.real), None)
        if program and (found is None or found.loads is not Loads.ALWAYS):
            why = f" ({found.why})" if found else ""
            message = (
                f"{title_of(program)} does not load it at the start{why}, so its rules would all seem to "
                "have no effect. Take it out of `files`, or measure it on another kind of model."
            )
            raise InputError(message, slug="not-loaded", file=given.shown)
        file = found if found and found.loads is not Loads.NEVER else files.named(given)
        return replace(file, imported_by=None)

    def _with_imports(self, named: list[PileFile]) -> list[PileFile]:
        found: dict[Path, PileFile] = {}
        pending = named[::-1]
        while pending:
            file = pending.pop()
            if found.setdefault(file.real, file) is file:
                children = [child for child in self._loaded if child.imported_by == file.path]
                pending += [child for child in reversed(children) if child.loads is not Loads.NEVER]
        return list(found.values())

    def _permitted(self, found: list[PileFile]) -> list[PileFile]:
        barred: set[Path | None] = set()
        for file in found:
            if file.imported_by in barred:
                barred.add(file.path)
            elif not may_send(file, self._allowed):
                barred.add(file.path)
                self.warnings.append(f"{refusal(file)} Verdicts hold for the pile without it.")
        return [file for file in found if file.path not in barred]

    def _warn_of_imports(self) -> None:
        importers = {file.path for file in self.sent}
        for file in self._loaded:
            if file.cause is Cause.UNAPPROVED and file.imported_by in importers:
                why = refusal(file) if file.outside else f"{file.shown}: {file.why}."
                self.warnings.append(f"{why} Verdicts hold for the pile without it.")


def may_send(file: PileFile, allowed: Collection[Path]) -> bool:
    """`allowed` are the files and folders beyond the project that the user lets a model see."""
    return not file.outside or any(inside.is_inside(path, file.real) for path in allowed)


def refusal(file: PileFile) -> str:
    return (
        f"{file.shown} lies outside the project, so it is sent to no model unless you give "
        f"--allow-file {file.real}."
    )
