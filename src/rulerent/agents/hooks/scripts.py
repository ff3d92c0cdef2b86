"""The scripts that a hook starts, and those that cannot be started."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rulerent.agents.command_line import Start, read_command
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.launch import Launch
from rulerent.agents.script_text import text_fault
from rulerent.core.finding import Finding, Severity, finding
from rulerent.disk.missing import path_hint
from rulerent.disk.reading import is_file, read_start

_INTERPRETER = re.compile(
    r"(?:env )?(?:(?:python[\d.]*|(?:ba|z|da)?sh|node|ruby|perl|tsx|ts-node|source|\.)(?: -[a-zA-Z]+)*"
    r"|(?:uv|poetry) run(?: -q| --(?:quiet|script|no-project|no-sync|frozen))*(?: python[\d.]*)?"
    r"|bun(?: run)?|deno run(?: -\S+)*|(?:npx|bunx|pnpm)(?: -y| --yes| exec)? (?:tsx|ts-node))"
)
"""Words after which the next is sure to be the script, not the argument of some other program."""
_EXITS_2_IF_MISSING = re.compile(r"(?:env |(?:uv|poetry) run .*)?(?:python[\d.]*|perl)(?: -\w+)*")
_HARMLESS_END = re.compile(r"(?<!\s)\s*+(?:\|\||;)\s*(?:true|:|exit \d+)\s*$")
_LOOKS_FIRST = re.compile(r"\|\||(?:^|[\s;&|('\"])(?:\[\[?|test|if|case|for|which|type|command -v)\s")
_FOR_WINDOWS = re.compile(r"\w\\[\w.]|\b[A-Za-z]:[/\\]|%\w+%|\.(?:exe|ps1|cmd|bat)\b")
_FAILS = "The hook cannot do its work."
_BUILT = re.compile(r"/(?:node_modules|\.?venv|vendor|dist|build|target|out)/")


@dataclass(frozen=True)
class Script:
    runner: str
    """The words before it, with the program's folder left off."""
    written: str
    path: Path | None
    """None where it cannot be told, or lies outside what is looked at."""


def scripts_of(hook: RegisteredHook, launch: Launch) -> list[Script]:
    # The line may mean the git root or the folder that the agent starts in. Either will do.
    folders = dict.fromkeys((launch.cwd, launch.git_root or launch.root))
    readings = [
        [_script(start, launch) for start in read_command(hook.command, folder, hook.agent).starts]
        for folder in folders
    ]
    return max(readings, key=lambda scripts: sum(bool(each.path and is_file(each.path)) for each in scripts))


def script_findings(hook: RegisteredHook, launch: Launch, *, runs: bool) -> Iterator[Finding]:
    """`runs` is false for a hook that is never called, whose failure would block nothing."""
    line = _HARMLESS_END.sub("", hook.command)
    if _LOOKS_FIRST.search(re.sub(r"\$\(git [^)]*\)", "", line)) or _FOR_WINDOWS.search(line):
        return
    for script in scripts_of(hook, launch):
        if script.runner and not _INTERPRETER.fullmatch(script.runner):
            continue
        effect = _effect(hook, script) if runs else _FAILS
        if hook.agent == "codex" and re.match(
            r"\$(?:CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR\})/", script.written
        ):
            fault = "Codex does not set CLAUDE_PROJECT_DIR, so the script is not found."
            remedy = 'Write "$(git rev-parse --show-toplevel)" in its place.'
            yield finding("hook-missing-script", Severity.ERROR, hook.place, f"{fault} {effect}", remedy)
        elif script.path:
            yield from _of_file(hook, script, script.path, launch, effect)


def _of_file(
    hook: RegisteredHook, script: Script, path: Path, launch: Launch, effect: str
) -> Iterator[Finding]:
    shown = launch.shown(path)
    if _is_absent(path):
        is_built = _BUILT.search(f"/{shown}")
        severity = Severity.WARNING if is_built else Severity.ERROR
        remedy = "Build or install it." if is_built else "Correct the path, or remove the hook."
        remedy += "" if is_built else path_hint(launch.root, shown)
        consequence = f"{shown} does not exist. {effect}"
        yield finding("hook-missing-script", severity, hook.place, consequence, remedy)
    elif not script.runner and is_file(path) and not os.access(path, os.X_OK) and "chmod" not in hook.command:
        consequence = f"{shown} is not executable. {effect}"
        remedy = "Run chmod +x on it, and commit the mode."
        yield finding("hook-not-executable", Severity.ERROR, hook.place, consequence, remedy)
    elif fault := text_fault(_start_of(path), script.runner):
        yield finding(
            "hook-bad-text", Severity.ERROR, hook.place, f"{shown} {fault.cause}. {_FAILS}", fault.remedy
        )


def _start_of(path: Path) -> bytes:
    try:
        return read_start(path, 1 << 20)
    except OSError:
        return b""


def _effect(hook: RegisteredHook, script: Script) -> str:
    if not hook.is_guard or hook.event == "PermissionRequest":
        return _FAILS
    stopped = "every prompt" if hook.event == "UserPromptSubmit" else "every call that the hook is run for"
    if re.search(r"(?:\|\||;)\s*exit 2\s*$", hook.command) and "2>" not in hook.command:
        return f"The line then exits 2, which blocks {stopped}."
    if re.search(r"[;&|>\n]", re.sub(r"^cd [^;&|]*&&|\$\(git [^)]*\)", "", hook.command)):
        return _FAILS
    if _EXITS_2_IF_MISSING.fullmatch(script.runner):
        return f"`{script.runner}` then exits 2, which blocks {stopped}."
    if not script.runner or re.match(r"(?:bash|node)\b", script.runner):
        return "The hook fails, and a hook that fails blocks nothing."
    return _FAILS


def _script(start: Start, launch: Launch) -> Script:
    runner = " ".join([*map(posixpath.basename, start.runner[:1]), *start.runner[1:]])
    at_home = re.match(r"(?:~|\$HOME|\$\{HOME\})(?=/)", start.path)
    name = str(launch.home) + start.path[at_home.end() :] if at_home else start.path
    unexpanded = name.removeprefix(str(launch.root))
    if not name.startswith("/") or re.search(r"[$`*?{\[\0\n]", unexpanded):
        return Script(runner, start.path, None)
    path = Path(posixpath.normpath(name))
    is_in_sight = launch.user or path.is_relative_to(launch.git_root or launch.root)
    return Script(runner, start.path, path if is_in_sight else None)


def _is_absent(path: Path) -> bool:
    """A path that may not be looked at is not thereby missing."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):
        pass
    return False
