"""Where a path leads, and what Claude Code thinks of that place whatever the rules say."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.syntax.words import word_set

_PROTECTED_FOLDERS = word_set(".git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn")
_PROTECTED_FILES = word_set(
    ".gitconfig .gitmodules .bashrc .zshrc .profile .bash_profile .zprofile .mcp.json .claude.json .npmrc"
    " .yarnrc .envrc .ripgreprc .pre-commit-config.yaml lefthook.yml bunfig.toml pyrightconfig.json"
    " gradle-wrapper.properties"
)
_ORDINARY = word_set(
    ".github .gitignore .gitattributes .cursor .codex .venv .ssh .eslintrc.json .prettierrc .editorconfig"
    " .dockerignore .env"
)
_KIN_OF_PROTECTED = ("lefthook", "maven-wrapper", "bunfig")


class Folders:
    def __init__(self, launch: Launch, additional: Iterable[str | Path]) -> None:
        self.launch = launch
        named = [str(launch.cwd), *(self.absolute(str(folder), str(launch.cwd)) for folder in additional)]
        self.working = tuple(dict.fromkeys(spelling for folder in named for spelling in _spellings(folder)))
        self.spellings = lru_cache(4096)(_spellings)

    def absolute(self, path: str, cwd: str) -> str:
        if path == "~" or path.startswith("~/"):
            path = f"{self.launch.home}{path[1:]}"
        return "/" + posixpath.normpath(posixpath.join(cwd, path)).lstrip("/")

    def is_inside(self, path: str) -> bool:
        """Whether the path, and what it links to, lie in a working directory."""
        return all(
            any(is_within(spelling, folder) for folder in self.working) for spelling in self.spellings(path)
        )

    def is_agents_own(self, path: str) -> bool:
        """Claude Code reads and writes its plans, memory and scratch files without a rule."""
        parts = path.split("/")
        is_scratch = "tmp" in parts and any(part.startswith("claude") for part in parts)
        is_own = is_scratch or is_within(path, str(self.launch.claude_dir))
        return is_own and not is_within(path, str(self.launch.cwd))

    def is_protected(self, path: str) -> bool | None:
        """Whether writing there prompts despite allow rules. The list of such names is open-ended."""
        verdicts = {self._is_protected(spelling) for spelling in self.spellings(path)}
        if True in verdicts:
            return True
        return None if None in verdicts else False

    def _is_protected(self, path: str) -> bool | None:
        if self.is_agents_own(path) or looks_like_windows(path):
            return None
        cwd = f"{self.launch.cwd}/"
        parts = path.removeprefix(cwd).lower().replace(".claude/worktrees/", "").split("/")
        if _PROTECTED_FOLDERS.intersection(parts) or parts[-1] in _PROTECTED_FILES:
            return True
        if _PROTECTED_FOLDERS.intersection(path.replace(".claude/worktrees/", "").split("/")):
            return None
        unusual = (part for part in parts if part not in _ORDINARY and not part.startswith(".env."))
        return None if any(part.startswith((".", *_KIN_OF_PROTECTED)) for part in unusual) else False


def looks_like_windows(path: str) -> bool:
    """Short names, device names and the like, of which Claude Code is wary on every platform."""
    return bool(re.search(r"(?i)~\d|\\|\.\.\.|[. ](/|$)|[./](con|prn|aux|nul|com\d|lpt\d)$", path))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _spellings(path: str) -> tuple[str, ...]:
    """The path, and where it leads if that differs."""
    try:
        return tuple(dict.fromkeys((path, os.path.realpath(path))))
    except (ValueError, OSError):
        return (path,)
