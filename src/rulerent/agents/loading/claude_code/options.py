"""The settings that change what Claude Code loads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.core.pile import PileFile, Scope

_GLOB_PART = re.compile(r"\*\*/|/\*\*$|\[[^\]/]+\]|\{[^{}]*,[^{}]*\}|.", re.S)
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class Options:
    excludes: tuple[str, ...]
    managed_prose: tuple[PileFile, ...]
    has_memory: bool
    memory_folder: str | None
    imports_from_outside: bool
    """Whether the user has approved of the project's imports from outside the folder."""
    has_talking_hooks: bool
    has_plugins: bool

    def excluding(self, path: Path) -> str | None:
        """The glob that excludes the file. Globs are matched against the whole absolute path."""
        return next((glob for glob in self.excludes if _matches(glob, path.as_posix())), None)


def read_options(launch: Launch) -> Options:
    weakest_first = read_settings(launch)[::-1]

    def values(key: str, kind: type) -> list[Any]:
        return [value for file in weakest_first if isinstance(value := file.document.get(key), kind)]

    managed = [
        files.setting(launch, file.path, Scope.MANAGED, "claudeMd", text)
        for file in weakest_first
        if file.scope == "managed" and isinstance(text := file.document.get("claudeMd"), str) and text
    ]
    return Options(
        excludes=tuple(g for globs in values("claudeMdExcludes", list) for g in globs if isinstance(g, str)),
        managed_prose=tuple(managed[-1:]),
        has_memory=[True, *values("autoMemoryEnabled", bool)][-1],
        memory_folder=[None, *values("autoMemoryDirectory", str)][-1],
        imports_from_outside=launch.approves_imports or (launch.user and _has_approved(launch)),
        has_talking_hooks=any(
            h.get("SessionStart") or h.get("UserPromptSubmit") for h in values("hooks", dict)
        ),
        has_plugins=any(any(plugins.values()) for plugins in values("enabledPlugins", dict)),
    )


def _has_approved(launch: Launch) -> bool:
    keys = ("projects", str(launch.claude_project), "hasClaudeMdExternalIncludesApproved")
    return lookup.read_json(launch.claude_state, *keys) is True


def _matches(glob: str, path: str) -> bool:
    try:
        return (
            re.fullmatch(_regex(re.sub(r"(?:\*\*/)+", "**/", re.sub(r"\*{3,}", "*", glob))), path) is not None
        )
    except re.error:
        return False


def _regex(glob: str) -> str:
    return ".*" if glob == "**" else "".join(map(_regex_of_part, _GLOB_PART.findall(glob)))


def _regex_of_part(part: str) -> str:
    if part in _WILDCARDS or len(part) == 1:
        return _WILDCARDS.get(part) or re.escape(part)
    if part[0] == "{":
        return "(?:" + "|".join(map(_regex, part[1:-1].split(","))) + ")"
    return part.replace("[!", "[^")
