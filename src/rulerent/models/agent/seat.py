"""Where one call runs: a copy of the project, and a private folder beside it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.core.request import Variant
from rulerent.models.agent.origin import Origin
from rulerent.workspace.relocation import relocated
from rulerent.workspace.working_copy import WorkingCopy

# They tie a process to the original project, or to the agent's session from which rulerent was started.
_DROPPED = (
    *("OLDPWD", "INIT_CWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "CLAUDECODE", "CLAUDE_PROJECT_DIR"),
    *("CLAUDE_ENV_FILE", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_ENTRYPOINT", "CODEX_THREAD_ID"),
)
# A login may rest on a file in the project, which the copy need not hold.
_KEPT = ("HOME", "CLAUDE_", "ANTHROPIC_", "CODEX_", "OPENAI_", "AWS_", "GOOGLE_", "SSL_", "NODE_EXTRA_CA")
_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")


@dataclass
class Seat:
    origin: Origin
    private: Path
    copy: WorkingCopy
    is_full: bool
    """Whether it holds the project. For a text probe it has only the pile and the agent's settings."""
    pile: Variant | None = field(default=None, init=False)
    """What it was last furnished with."""

    @property
    def root(self) -> Path:
        return self.mirror(self.origin.root)

    @property
    def cwd(self) -> Path:
        return self.mirror(self.origin.cwd)

    def mirror(self, original: Path) -> Path:
        return self.copy.top / original.relative_to(self.origin.top)

    def launch(self, *, user: bool) -> Launch:
        return Launch.at(self.cwd, self.root, user=user)

    def inward(self, text: str) -> str:
        """An agent that is told the project's real path would work there."""
        return relocated(text, self.origin.root, self.root) if self.is_full else text

    def outward(self, text: str) -> str:
        """So that a predicate never meets the name of a scratch folder."""
        return relocated(text, self.copy.top, self.origin.top)

    def shown(self, path: str) -> str:
        """Relative to the project where it lies inside it."""
        whole = Path(os.path.normpath(self.cwd / path))
        return (
            str(whole.relative_to(self.root)) if whole.is_relative_to(self.root) else self.outward(str(whole))
        )

    def environment(self) -> dict[str, str]:
        given = {name: value for name, value in os.environ.items() if name not in _DROPPED}
        moved = {name: self.inward(value) for name, value in given.items() if not name.startswith(_KEPT)}
        folders = {name: str(Path(given[name]).absolute()) for name in _FOLDERS if given.get(name)}
        return given | moved | folders | {"PWD": str(self.cwd), "TMPDIR": str(self.private / "tmp")}
