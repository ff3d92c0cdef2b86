"""The settings files that Claude Code looks at, and whether it accepts them."""

import codecs
import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from rulerent.agents.claude.hook_table import hook_table
from rulerent.agents.claude.schema import first_violation
from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.launch import Launch
from rulerent.core.hints import is_trailing_comma, json_slip
from rulerent.disk.reading import is_file, read_start

Scope = Literal["managed", "flag", "cli", "local", "project", "user"]

_LARGEST = 2 * 1024 * 1024


@dataclass(frozen=True)
class Fault:
    """Why Claude Code discards a settings file whole."""

    line: int
    reason: str
    """A clause, such as "`model` is not a string"."""
    remedy: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


@dataclass(frozen=True)
class SettingsFile:
    scope: Scope
    path: Path
    shown: str
    text: str
    document: dict[str, Any] = field(default_factory=dict)
    """Empty where there is a fault."""
    fault: Fault | None = None

    @property
    def permissions(self) -> dict[str, Any]:
        block = self.document.get("permissions")
        return block if isinstance(block, dict) else {}


def read_settings(launch: Launch, *, flag: Path | None = None) -> list[SettingsFile]:
    """Those that exist, highest precedence first."""
    files: dict[str, SettingsFile] = {}
    for scope, path in settings_paths(launch, flag=flag):
        if is_file(path):
            # Started in the home folder, the project's file is the user's, and needs no trust.
            files[os.path.realpath(path)] = _read(path, scope, launch)
    return list(files.values())


def settings_paths(launch: Launch, *, flag: Path | None = None) -> list[tuple[Scope, Path]]:
    """Where Claude Code looks, highest precedence first."""
    paths: list[tuple[Scope, Path]] = []
    if launch.user:
        drop_ins = sorted(launch.managed_dir.glob("managed-settings.d/[!.]*.json"), reverse=True)
        paths += [("managed", path) for path in (*drop_ins, launch.managed_dir / "managed-settings.json")]
    if flag:
        paths.append(("flag", launch.cwd / flag))
    # Seen from a linked worktree, the main checkout is outside the repository.
    is_in_sight = launch.user or launch.main_checkout == launch.git_root
    folders = dict.fromkeys((launch.claude_project if is_in_sight else launch.cwd, launch.cwd))
    paths += [("local", folder / ".claude/settings.local.json") for folder in folders]
    paths.append(("project", launch.cwd / ".claude/settings.json"))
    if launch.user:
        paths.append(("user", launch.claude_dir / "settings.json"))
    return paths


def parse_settings(content: str | bytes, path: Path, scope: Scope, launch: Launch) -> SettingsFile:
    text = _decode(content).removeprefix("\ufeff")
    document, fault = _load(text)
    if len(content) > _LARGEST:
        fault = Fault(1, "it is larger than 2 MiB", "Make it smaller.")
    # A wrongly typed key in managed settings was never observed, so no loss is claimed there.
    elif not fault and scope != "managed":
        fault = _type_fault(document, text) or _hook_fault(document, text, scope)
    return SettingsFile(scope, path, launch.shown(path), text, {} if fault else document, fault)


def as_intended(file: SettingsFile) -> SettingsFile:
    """A discarded file as it would read without its comments, trailing commas and wrong types."""
    text = file.text
    for slip in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[\]}])"):
        # Strings are matched only so that they are stepped over. Lines keep their numbers.
        text = re.sub(rf'("(?:[^"\\]|\\.)*"?)|{slip}', _blanked, text, flags=re.DOTALL)
    return replace(file, text=text, document=_load(text)[0], fault=None)


def _blanked(found: re.Match[str]) -> str:
    return found[1] or "\n" * found[0].count("\n")


def _read(path: Path, scope: Scope, launch: Launch) -> SettingsFile:
    try:
        return parse_settings(read_start(path, _LARGEST + 1), path, scope, launch)
    except OSError as error:
        fault = Fault(1, f"it cannot be read ({error.strerror})", "Check its permissions.")
        return SettingsFile(scope, path, launch.shown(path), "", fault=fault)


def _decode(content: str | bytes) -> str:
    if isinstance(content, str):
        return content
    return content.decode("utf-16-le" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8", "replace")


def _load(text: str) -> tuple[dict[str, Any], Fault | None]:
    if not text.strip():
        return {}, None
    if "\0" in text:
        return {}, Fault(1, "it is not UTF-8 text", "Save it as UTF-8.")
    try:
        document = json.loads(text, parse_constant=_refuse, parse_int=_number)
    except json.JSONDecodeError as error:
        return {}, _syntax_fault(text, error)
    except (ValueError, RecursionError) as error:
        return {}, Fault(1, f"it is not valid JSON ({error})", "Correct it.")
    if not isinstance(document, dict):
        return {}, Fault(1, "it is not a JSON object", "Put the settings between { and }.")
    return document, None


def _type_fault(document: dict[str, Any], text: str) -> Fault | None:
    violation = first_violation(document)
    return Fault(line_of(text, violation.path), violation.reason, violation.remedy) if violation else None


def _hook_fault(document: dict[str, Any], text: str, scope: Scope) -> Fault | None:
    paths: list[JsonPath] = []

    def numbered(path: JsonPath) -> int:
        """Stands in for a line, since to count the lines before each hook of a huge file takes long."""
        paths.append(path)
        return len(paths) - 1

    if (void := hook_table(document, scope, "", numbered).void) is None:
        return None
    cause = re.sub(r"^Th", "th", void.consequence.rpartition(", so ")[0])
    return Fault(line_of(text, paths[void.line]), f"a hook in it is malformed ({cause})", void.remedy)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _number(digits: str) -> float:
    return int(digits) if len(digits) < 100 else float(digits)


def _syntax_fault(text: str, error: json.JSONDecodeError) -> Fault:
    before, after = text[: error.pos].rstrip(), text[error.pos :]
    if after.startswith(("//", "/*")):
        return Fault(error.lineno, "it holds a comment, which JSON does not allow", "Delete every comment.")
    if is_trailing_comma(error):
        line = error.lineno if after.startswith(",") else before.count("\n") + 1
        return Fault(line, "it has a trailing comma", "Delete the comma.")
    return Fault(error.lineno, f"it is not valid JSON ({error.msg})", f"Correct it.{json_slip(error)}")
