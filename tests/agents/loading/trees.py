"""A home folder and a project, written from a table of files."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import load_pile

FIFO = object()


@dataclass(frozen=True)
class Link:
    target: str


class Tree:
    def __init__(self, root: Path, *, git: bool = True, project: str = "parent/project") -> None:
        self.root = root.resolve()
        self.home, self.managed, self.project = self.root / "home", self.root / "managed", self.root / project
        self.home.mkdir(parents=True)
        (self.project / ".git" if git else self.project).mkdir(parents=True)
        if git:
            (self.project / ".git/HEAD").write_text("ref: refs/heads/main\n")
        self.slug = re.sub(r"[^A-Za-z0-9]", "-", str(self.project))

    def fill(self, text: str) -> str:
        places = {"home": self.home, "managed": self.managed, "project": self.project}
        for name, value in (places | {"parent": self.project.parent, "project_slug": self.slug}).items():
            text = text.replace(f"{{{name}}}", str(value))
        return text

    def write(self, files: dict) -> "Tree":
        for name, content in files.items():
            path = self.project / self.fill(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is FIFO:
                os.mkfifo(path)
            elif isinstance(content, Link):
                path.symlink_to(self.fill(content.target))
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_bytes(
                    self.fill(content if isinstance(content, str) else json.dumps(content)).encode()
                )
        return self

    def launch(self, cwd: str = ".", *, user: bool = True) -> Launch:
        folder = (self.project / self.fill(cwd)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        home = self.home
        return Launch(folder, self.project, home, user, home / ".claude", home / ".codex", self.managed)

    def pile(self, agent: str = "claude-code", cwd: str = ".", *, user: bool = True):
        return load_pile(self.launch(cwd, user=user), agent)

    def files(self, agent: str = "claude-code", cwd: str = ".", *, user: bool = True) -> dict:
        return {file.shown: file for file in self.pile(agent, cwd, user=user).files}

    def loads(self, agent: str = "claude-code", cwd: str = ".", *, user: bool = True) -> dict[str, str]:
        """`always`, `conditional`, or the cause for which a file never loads."""
        return {name: file.cause or file.loads for name, file in self.files(agent, cwd, user=user).items()}
