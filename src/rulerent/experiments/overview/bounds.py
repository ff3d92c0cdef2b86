"""Which files a shared report may draw on."""

from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import load_pile
from rulerent.disk import inside

_PERSONAL_NAMES = ("CLAUDE.local.md", "settings.local.json")
_PERSONAL_FOLDERS = (".claude", ".claude.json", ".codex", ".agents", ".gemini", ".cursor", ".copilot")


class Bounds:
    """A file counts by where it really lies, so a symlink brings nothing in."""

    def __init__(self, launch: Launch, *, personal: bool) -> None:
        self._root, self._with_personal = launch.root, personal
        # These lie inside a project that is the home folder, or a repository of dotfiles.
        own = [launch.claude_dir, launch.codex_dir, launch.managed_dir]
        own += [launch.home / name for name in _PERSONAL_FOLDERS]
        self._own = [*own, *map(inside.real, own)]
        self._known: dict[Path, bool] = {}
        self._outside: set[Path] = set()
        self._personal: set[Path] = set()
        # What a personal file imports is personal too. Only Claude Code has such files in a project.
        for file in load_pile(launch, "claude-code").files:
            if file.imported_by and not self.admits(file.imported_by):
                self._known[file.path] = self._known[file.real] = False
                self._personal.add(file.real)

    def admits(self, file: str | Path) -> bool:
        path = self._root / file
        if path not in self._known:
            self._known[path] = self._judge(path)
        return self._known[path]

    def omissions(self) -> list[str]:
        """Of the files that were asked about. They are counted, since a name may be private too."""
        kinds = {
            "Files outside the project are left out ({}), with their rules and findings.": self._outside,
            "Personal files are left out ({}), with their rules and findings. "
            "`--personal` shows them.": self._personal,
        }
        return [words.format(len(files)) for words, files in kinds.items() if files]

    def _judge(self, path: Path) -> bool:
        real = inside.real(path)
        if not (inside.belongs_to(self._root, path) and path.is_relative_to(self._root)):
            self._outside.add(real)
            return False
        if not self._with_personal and any(map(self._is_personal, (path, real))):
            self._personal.add(real)
            return False
        return True

    def _is_personal(self, path: Path) -> bool:
        return path.name in _PERSONAL_NAMES or any(path.is_relative_to(own) for own in self._own)
