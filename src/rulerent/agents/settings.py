"""The hooks that a project's agent settings register."""

import codecs
import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn, TypeVar

from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.protocol import Agent
from rulerent.core.errors import InputError

_T = TypeVar("_T")

_SETTINGS: tuple[tuple[str, Agent], ...] = (
    (".claude/settings.json", "claude-code"),
    (".claude/settings.local.json", "claude-code"),
    (".codex/hooks.json", "codex"),
)
_PLUGIN_HOOKS = "hooks/hooks.json"
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}

# With `args` there is no shell, and Claude Code fills in only these, and only when written with braces.
_PLACEHOLDER = re.compile(r"(\$\{CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA)\})")


@dataclass(frozen=True)
class HookEntry:
    agent: Agent
    event: str
    matcher: str | None
    command: str
    """One shell line, also where the settings give a program and `args`."""
    file: str
    is_async: bool
    condition: str | None
    """The `if` field. None for Codex, which ignores it."""


def read_hooks(path: Path, agent: Agent, shown_as: str) -> list[HookEntry]:
    """The command hooks of one settings file, in file order."""
    return list(_Settings(path, agent, shown_as).hooks())


def find_hooks(root: Path) -> list[HookEntry]:
    """The command hooks of a project's own settings and plugins. The user's are not looked at."""
    return [hook for name, agent in settings_files(root) for hook in read_hooks(root / name, agent, name)]


def settings_files(root: Path) -> list[tuple[str, Agent]]:
    """The files that `find_hooks` reads, relative to `root`."""
    manifests = (path for depth in ("*", "*/*") for path in root.glob(f"{depth}/.claude-plugin"))
    folders = sorted(path.parent.relative_to(root) for path in manifests)
    plugins = [Path(), *(folder for folder in folders if "node_modules" not in folder.parts)]
    candidates = [*_SETTINGS]
    candidates += [((folder / _PLUGIN_HOOKS).as_posix(), "claude-code") for folder in plugins]
    return [(name, agent) for name, agent in candidates if (root / name).is_file()]


def plugin_root(file: str) -> str | None:
    """What ${CLAUDE_PLUGIN_ROOT} is for the hooks in `file`; None if that is not a plugin's."""
    path = PurePosixPath(file)
    return str(path.parent.parent) if path.match(_PLUGIN_HOOKS) else None


def disables_hooks(path: Path, shown_as: str) -> bool:
    return _Settings(path, "claude-code", shown_as).document.get("disableAllHooks") is True


class _Settings:
    def __init__(self, path: Path, agent: Agent, shown_as: str) -> None:
        self.agent = agent
        self.file = shown_as
        self.text = self._read(path)
        try:
            document = json.loads(self.text) if self.text.strip() else {}
        except json.JSONDecodeError as error:
            self._refuse(f"This is not valid JSON ({error.msg})", "Correct it", error.lineno)
        self.document = self._expect(document, dict, ())

    def hooks(self) -> Iterator[HookEntry]:
        for event, groups in self._expect(self.document.get("hooks", {}), dict, ("hooks",)).items():
            for number, group in enumerate(self._expect(groups, list, ("hooks", event))):
                at = ("hooks", event, number)
                matcher = self._optional(self._expect(group, dict, at), "matcher", str, at)
                for index, hook in enumerate(self._expect(group.get("hooks"), list, (*at, "hooks"))):
                    here = (*at, "hooks", index)
                    if (
                        self._expect(self._expect(hook, dict, here).get("type"), str, (*here, "type"))
                        == "command"
                    ):
                        yield self._entry(event, matcher, hook, here)

    def _entry(self, event: str, matcher: str | None, hook: dict[str, Any], at: JsonPath) -> HookEntry:
        command = self._expect(hook.get("command"), str, (*at, "command"))
        is_async = bool(self._optional(hook, "async", bool, at))
        if self.agent == "codex":
            return HookEntry(self.agent, event, matcher, command, self.file, is_async, None)
        if (args := self._optional(hook, "args", list, at)) is not None:
            words = [self._expect(word, str, (*at, "args", index)) for index, word in enumerate(args)]
            command = " ".join(map(_quote, [command, *words]))
        is_async = is_async or bool(self._optional(hook, "asyncRewake", bool, at))
        condition = self._optional(hook, "if", str, at)
        return HookEntry(self.agent, event, matcher, command, self.file, is_async, condition)

    def _read(self, path: Path) -> str:
        try:
            data = path.read_bytes()
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            return data.decode("utf-16" if is_wide else "utf-8-sig")
        except OSError as error:
            self._refuse(
                f"The file cannot be read ({error.strerror})", "Check its path and permissions", None
            )
        except UnicodeDecodeError as error:
            self._refuse(
                "This is not UTF-8", "Save it as UTF-8", error.object.count(b"\n", 0, error.start) + 1
            )

    def _optional(self, holder: dict[str, Any], key: str, kind: type[_T], at: JsonPath) -> _T | None:
        return None if holder.get(key) is None else self._expect(holder[key], kind, (*at, key))

    def _expect(self, value: object, kind: type[_T], at: JsonPath) -> _T:
        if isinstance(value, kind):
            return value
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in at)[1:] or "The file"
        found = "missing" if value is None else _KINDS.get(type(value), "a number")
        self._refuse(f"{name} is {found}", f"Make it {_KINDS[kind]}", line_of(self.text, at))

    def _refuse(self, fault: str, remedy: str, line: int | None) -> NoReturn:
        message = f"{fault}, so the hooks here cannot be read. {remedy}."
        raise InputError(message, slug="bad-settings", file=self.file, line=line) from None


def _quote(word: str) -> str:
    parts = [part for part in _PLACEHOLDER.split(word) if part] or [""]
    return "".join(f'"{part}"' if _PLACEHOLDER.fullmatch(part) else shlex.quote(part) for part in parts)
