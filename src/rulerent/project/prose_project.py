"""A project, as the experiments on prose see it. It needs no rulerent.toml."""

from collections.abc import Collection
from functools import cached_property
from os import PathLike
from pathlib import Path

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
        """What a copy of the project leaves out."""
        file = config_file(self.root)
        return (
            tuple(file.convert(Config, table={"copy": file.data.get("copy", {})}).copy.skip) if file else ()
        )
