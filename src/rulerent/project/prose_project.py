"""A project, as the experiments on prose see it. It needs no rulerent.toml."""

import glob
from collections.abc import Collection
from functools import cached_property
from os import PathLike
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading.tree import tree_of
from rulerent.project.config import Config, config_file
from rulerent.project.prose_config import read_prose_config
from rulerent.project.prose_pile import ProsePile
from rulerent.project.root import find_root


class ProseProject:
    def __init__(
        self,
        start: str | PathLike[str] = ".",
        *,
        model: str | None = None,
        outside: Collection[str | PathLike[str]] = (),
    ) -> None:
        self.root = find_root(Path(start))
        self.cwd = Path(start).resolve()
        self.config = read_prose_config(self.root, model)
        self._outside = [Path(path) for path in outside]

    @cached_property
    def pile(self) -> ProsePile:
        return ProsePile(self.root, self.cwd, self.config, self._outside)

    @property
    def skip(self) -> tuple[str, ...]:
        """What a copy of the project leaves out. A study's folder holds the whole pile, with no rule gone."""
        file = config_file(self.root)
        skipped = file.convert(Config, table={"copy": file.data.get("copy", {})}).copy.skip if file else []
        studies = tree_of(Launch.at(self.cwd, self.root, user=False)).holding(["study.toml"], below=self.root)
        return (*skipped, *(glob.escape(folder.relative_to(self.root).as_posix()) for folder in studies))
