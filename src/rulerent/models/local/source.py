"""Where a model's files are: in a folder, or on the Hugging Face hub."""

from dataclasses import dataclass
from pathlib import Path

from rulerent.disk.home import user_home

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class Source:
    name: str
    folder: Path | None

    @property
    def location(self) -> str:
        return str(self.folder or self.name)

    def stamp(self) -> list[tuple[str, int, int]]:
        """Changes when a folder's model does. Hashing the weights would take as long as loading them."""
        try:
            files = sorted(path for path in self.folder.iterdir() if path.is_file()) if self.folder else []
            return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        except OSError:
            return []


def find_source(name: str, root: Path) -> Source:
    if not name:
        return Source(DEFAULT_MODEL, None)
    folder = user_home() / name[2:] if name.startswith("~/") else root / name
    try:
        if name.startswith((".", "~")) or Path(name).is_absolute() or folder.is_dir():
            return Source(name, folder)
        # transformers would load such a folder in place of the hub's model, and its changes must be seen.
        return Source(name, Path(name).absolute() if Path(name).is_dir() else None)
    except OSError:
        return Source(name, folder)
