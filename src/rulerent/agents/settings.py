"""The hooks that a project's agent settings register."""

import codecs
import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.protocol import EVENTS, Agent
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
            raise self._error(f"This is not valid JSON ({error.msg})", "Correct it", error.lineno) from None
        self.document = self._expect(document, dict, ())
        for key in self.document if agent == "codex" else ():
            if key not in ("hooks", "description"):
                fault = f"Codex ignores a file with the key {key!r}"
                raise self._error(fault, "Remove the key", line_of(self.text, (key,)))

    def hooks(self) -> Iterator[HookEntry]:
        for event, groups in self._expect(self.document.get("hooks", {}), dict, ("hooks",)).items():
            if event not in EVENTS and not isinstance(groups, list):
                continue  # A remark such as "_comment": "...", which both agents pass over.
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
            command = shell_line([command, *words])
        is_async = is_async or bool(self._optional(hook, "asyncRewake", bool, at))
        condition = self._optional(hook, "if", str, at)
        return HookEntry(self.agent, event, matcher, command, self.file, is_async, condition)

    def _read(self, path: Path) -> str:
        try:
            data = path.read_bytes()
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            if self.agent == "codex" and (is_wide or data.startswith(codecs.BOM_UTF8)):
                raise self._error("Codex ignores a file with a byte-order mark", "Save it as plain UTF-8", 1)
            return data.decode("utf-16" if is_wide else "utf-8-sig")
        except OSError as error:
            fault = f"The file cannot be read ({error.strerror})"
            raise self._error(fault, "Check its path and permissions", None) from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._error("This is not UTF-8", "Save it as UTF-8", line) from None

    def _optional(self, holder: dict[str, Any], key: str, kind: type[_T], at: JsonPath) -> _T | None:
        # Codex takes null for absent. Claude Code drops the hook.
        if key not in holder or (holder[key] is None and self.agent == "codex"):
            return None
        return self._expect(holder[key], kind, (*at, key))

    def _expect(self, value: object, kind: type[_T], at: JsonPath) -> _T:
        if isinstance(value, kind):
            return value
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in at)[1:] or "The file"
        found = "missing or null" if value is None else _KINDS.get(type(value), "a number")
        raise self._error(f"{name} is {found}", f"Make it {_KINDS[kind]}", line_of(self.text, at))

    def _error(self, fault: str, remedy: str, line: int | None) -> InputError:
        message = f"{fault}, so the hooks here cannot be read. {remedy}."
        return InputError(message, slug="bad-settings", file=self.file, line=line)


def shell_line(words: list[str]) -> str:
    """The line that does what a hook given as a program and `args` does."""
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    parts = [part for part in _PLACEHOLDER.split(word) if part] or [""]
    return "".join(f'"{part}"' if _PLACEHOLDER.fullmatch(part) else shlex.quote(part) for part in parts)
