"""Reads a hook's command, to tell whether all that it does is to run one Python script of the project."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from rulerent.disk.inside import place_in
from rulerent.disk.reading import read_start

_VARIABLE = r"\$(?:[A-Za-z_]\w*+|\{\w+\})"
_WORD = re.compile(rf"""(?:[\w@%+=:,./-]|{_VARIABLE}|'[^'$]*'|"(?:[^"$`\\]|{_VARIABLE})*")+""")
_COMMAND = re.compile(rf"[ \t]*{_WORD.pattern}(?:[ \t]+{_WORD.pattern})*\s*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*")
_PYTHON = re.compile(r"python(?:3(?:\.\d+)?)?")
_PYTHON_FLAG = re.compile(r"-[BEIOPSbsu]+|-W.+|-Xutf8")
_UV_FLAG = re.compile(r"-[qs]|--(?:script|quiet|no-project|offline|frozen|locked|no-sync|(?:with|python)=.+)")
_UV_OPTIONS = ("--with", "--python", "-p")

NOT_PYTHON = "its command does not run a Python script"


class NotForkable(Exception):
    """Its text says why, as in "since …"."""


def script_of(command: str, root: Path, env: Mapping[str, str]) -> str:
    """The script's path from the root."""
    if not _COMMAND.fullmatch(command) or "RULERENT_BRANCH" in command:
        raise NotForkable("its command is more than a program and its arguments")
    words = [_expanded(word, env) for word in _WORD.findall(command)]
    words = _past_wrappers(words)
    if words and "/" in words[0] and not _is_launcher(words[0]):
        words = [*_past_wrappers(_shebang(root / words[0])), *words]
    script = place_in(root, _script_in(words))
    if script is None or not (root / script).is_file():
        raise NotForkable("its script is not a file of the project")
    return script


def _expanded(word: str, env: Mapping[str, str]) -> str:
    # Where the shell would split a value, another file runs. The stand-in for this one then never answers.
    return re.sub(_VARIABLE, lambda found: env.get(found[0].strip("${}"), ""), shlex.split(word)[0])


def _past_wrappers(words: Sequence[str]) -> list[str]:
    def wraps(word: str) -> bool:
        return word in ("exec", "env", "/usr/bin/env", "/bin/env", "-S") or bool(_ASSIGNMENT.fullmatch(word))

    return list(words[next((at for at, word in enumerate(words) if not wraps(word)), len(words)) :])


def _is_launcher(word: str) -> bool:
    return PurePath(word).name == "uv" or bool(_PYTHON.fullmatch(PurePath(word).name))


def _shebang(program: Path) -> list[str]:
    try:
        line = read_start(program, 1000).partition(b"\n")[0].decode(errors="replace")
    except OSError:
        return []
    return line[2:].split() if line.startswith("#!") else []


def _script_in(words: list[str]) -> str:
    if not words or not _is_launcher(words[0]):
        raise NotForkable(NOT_PYTHON)
    program, *rest = words
    if PurePath(program).name == "uv":
        return _script_of_uv(rest)
    return _first_operand(_without_leading(_PYTHON_FLAG, rest))


def _script_of_uv(words: list[str]) -> str:
    if words[:1] != ["run"]:
        raise NotForkable(NOT_PYTHON)
    rest = _without_leading(_UV_FLAG, words[1:])
    while rest and rest[0] in _UV_OPTIONS:
        rest = _without_leading(_UV_FLAG, rest[2:])
    if rest and _is_launcher(rest[0]):
        return _script_in(rest)
    script = _first_operand(rest)
    if not script.endswith(".py") and not {"--script", "-s"}.intersection(words):
        raise NotForkable(NOT_PYTHON)
    return script


def _without_leading(flag: re.Pattern[str], words: list[str]) -> list[str]:
    return words[next((at for at, word in enumerate(words) if not flag.fullmatch(word)), len(words)) :]


def _first_operand(words: list[str]) -> str:
    if not words:
        raise NotForkable(NOT_PYTHON)
    if words[0].startswith("-"):
        raise NotForkable(f"its command has the option {words[0]}")
    return words[0]
