"""Where an agent is started. All that it loads and permits follows from this."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from rulerent.disk.home import user_home
from rulerent.disk.inside import real
from rulerent.disk.reading import read_start

MANAGED_VARIABLE = "RULERENT_MANAGED_DIR"
_WORKTREE_LINK = re.compile(rb"gitdir: *([^\0\n]+)/\.git/worktrees/[^/]+$")


@dataclass(frozen=True)
class Launch:
    cwd: Path
    root: Path
    """The project, to which shown paths are relative. It need not be the git root."""
    home: Path
    """What `~` means, even where no user config is read."""
    user: bool
    """Whether config from outside the repository counts: the user's, the managed and the ancestors'."""
    claude_dir: Path
    codex_dir: Path
    managed_dir: Path
    approves_imports: bool = False
    """Takes imports from outside the folder as approved, whatever the user has told the agent."""

    @classmethod
    def at(cls, cwd: Path, root: Path, *, user: bool = True) -> "Launch":
        home = user_home().resolve()
        managed = (
            "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
        )
        return cls(
            cwd.resolve(),
            root.resolve(),
            home,
            user,
            Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
            Path(os.environ.get("CODEX_HOME") or home / ".codex"),
            Path(os.environ.get(MANAGED_VARIABLE) or managed),
        )

    @property
    def git_root(self) -> Path | None:
        return next((folder for folder in (self.cwd, *self.cwd.parents) if (folder / ".git").exists()), None)

    @property
    def main_checkout(self) -> Path | None:
        """The git root, or for a linked worktree the checkout that it belongs to."""
        if (root := self.git_root) is None:
            return None
        try:
            link = _WORKTREE_LINK.match(read_start(root / ".git", 4096).strip())
        except OSError:
            return root
        return real(root / os.fsdecode(link[1])) if link else root

    @property
    def outer_checkout(self) -> Path | None:
        """The main checkout of a linked worktree, where config from outside the repository counts."""
        return self.main_checkout if self.user and self.main_checkout != self.git_root else None

    @property
    def claude_project(self) -> Path:
        """What Claude Code files a project under, so that all its worktrees share trust and memory."""
        return self.main_checkout or self.cwd

    @property
    def claude_state(self) -> Path:
        """Where Claude Code notes what the user has approved of."""
        return (self.home if self.claude_dir == self.home / ".claude" else self.claude_dir) / ".claude.json"

    def claude_records(self, folder: Path) -> Path:
        """Where Claude Code keeps the logs and the memory of a folder."""
        return self.claude_dir / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))

    def shown(self, path: Path) -> str:
        """Relative to the project where it lies inside it, else absolute."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
