"""The user's project, and which of its files an agent's copy may hold. It is only ever read."""

import re
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import LOADERS, load_pile, lookup
from rulerent.agents.loading.folders import repository
from rulerent.core.errors import InputError
from rulerent.core.pile import Kind, Loads, PileFile
from rulerent.disk.inside import real
from rulerent.models.agent.repeats import repeated, rules_in
from rulerent.models.model import Setting
from rulerent.workspace.inventory import Inventory, content_digest, take_inventory

_PROBES = re.compile(r"^\s*(?:\[\[\s*probe\s*\]\]|probe\s*=\s*\[)", re.M)
_OURS = re.compile(r"rulerent\.\w+")


def prose_of(launch: Launch, agent: str) -> list[PileFile]:
    """Its instruction files, whether or not they load."""
    files = load_pile(launch, agent, keep_outside=True).files
    return [file for file in files if not file.kind.listed and file.kind is not Kind.SETTING]


class Origin:
    def __init__(self, setting: Setting) -> None:
        self.agent = setting.kind
        self.launch = Launch.at(setting.cwd, setting.root)
        """With the user's own config."""
        self.alone = Launch.at(setting.cwd, setting.root, user=False)
        self.root, self.cwd = self.launch.root, self.launch.cwd
        self.top = min(repository(self.launch), self.root, key=lambda folder: len(folder.parts))
        """What the top of a copy stands for: in a larger repository, files load from above the project."""
        self._skip = [pattern.rstrip("/") for pattern in setting.skip]

    @cached_property
    def rules(self) -> frozenset[str]:
        """Those of today's pile."""
        return rules_in(file.text for file in self._prose if file.loads is Loads.ALWAYS)

    @cached_property
    def inventory(self) -> Inventory:
        if self.launch.home.is_relative_to(self.root):
            message = f"A task would copy {self.root}, which holds your home folder. Run it in a project."
            raise InputError(message, slug="bad-config")
        return take_inventory(self.root, self.root.relative_to(self.top), self._is_left_out)

    @cached_property
    def digest(self) -> str:
        try:
            return content_digest(self.inventory)
        except OSError as error:
            message = (
                f"The project cannot be read for a task ({error}). Leave that out with `skip` under [copy]."
            )
            raise InputError(message, slug="no-copy") from None

    @cached_property
    def _prose(self) -> list[PileFile]:
        return prose_of(self.alone, self.agent)

    @cached_property
    def _withheld(self) -> set[Path]:
        """A file that the pile has comes back with it, as it stands in that variant."""
        own = [file for file in self._prose if file.loads is not Loads.NEVER and _only_instructs(file)]
        loaded = {file.real for file in self._prose if file.loads is not Loads.NEVER}
        others = [
            file for agent in LOADERS for file in prose_of(self.alone, agent) if file.real not in loaded
        ]
        copies = [file for file in others if _only_instructs(file) and repeated(file.source, self.rules)]
        homes = {real(self.launch.claude_dir), real(self.launch.codex_dir)}
        return homes | {path for file in (*own, *copies) for path in (file.path, file.real)}

    def _is_left_out(self, path: Path) -> bool:
        return (
            path in self._withheld
            or bool(_OURS.fullmatch(path.name) and path.suffix in (".toml", ".lock"))
            or any(fnmatch(str(path.relative_to(self.root)), pattern) for pattern in self._skip)
            or (path.suffix == ".toml" and bool(_PROBES.search(lookup.read_text(path))))
            # A worktree or a clone inside the project has the unablated files.
            or (path.parent.name in ("worktrees", ".worktrees") and lookup.exists(path / ".git"))
        )


def _only_instructs(file: PileFile) -> bool:
    """An imported README or package.json is also a part of the project, which a task may need."""
    return file.kind is not Kind.IMPORT or (file.path.suffix == ".md" and file.path.stem.lower() != "readme")
