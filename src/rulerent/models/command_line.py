"""The command line of a `command:` model, which runs away from the project and may name files in it."""

import hashlib
import os
import shlex
from functools import cached_property
from pathlib import Path

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.request import Variant
from rulerent.disk.home import user_home
from rulerent.disk.reading import is_file

_OPERATORS = frozenset(("|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"))
_WRITTEN = (".log", ".jsonl", ".out", ".db", ".sqlite")
"""A file that the command adds to would make each run look like another model."""
_SCRIPTS = (".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php")
_LARGEST_READ = 16 << 20


class CommandLine:
    def __init__(self, line: str, root: Path) -> None:
        self._root = root
        self._files: list[Path] = []
        self._programs: dict[Path, object] = {}
        program, *arguments = _words(line)
        # As in a shell, a program without a slash is looked for on the PATH alone.
        first = self._located(program) if "/" in program else program
        self.argv = (first, *map(self._argument, arguments))

    @cached_property
    def digests(self) -> list[str]:
        """Of the files that it names, so that an edited script does not meet the old one's replies."""
        self._programs = {path: _stamp(path) for path in self._files if _is_program(path)}
        return [_digest(path) for path in self._files if path.suffix not in _WRITTEN]

    def refuse_edits(self) -> None:
        """The replies of an edited script would be stored, and scored, as those of the old one."""
        for path, stamp in self._programs.items():
            if _stamp(path) != stamp:
                raise MeasurementError(
                    f"{path.name} was changed during the run, so its replies would be those of two models. "
                    "No result is given. Run the command again.",
                    slug="model-changed",
                )

    def refuse_pile(self, pile: Variant) -> None:
        for file in pile:
            if os.path.realpath(self._root / file.path) in map(os.path.realpath, self._files):
                raise InputError(
                    f"The command names {file.path}, so it would read every rule whichever is taken out. "
                    "Leave it out: the pile arrives on standard input.",
                    slug="bad-config",
                )

    def _argument(self, word: str) -> str:
        flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        # A bare word such as `run` is a subcommand, even where the project has a file of that name.
        return flag + equals + (self._located(value) if "/" in value or "." in value else value)

    def _located(self, word: str) -> str:
        path = user_home() / word[2:] if word.startswith("~/") else self._root / word
        if not is_file(path):
            return word
        self._files.append(path)
        return str(path)


def _words(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(
            f"The command cannot be read ({error}). Correct its quotes.", slug="bad-config"
        ) from None
    if not words or "\0" in line:
        message = "`command:` names no program. Write it as in command:python3 tools/model.py."
        raise InputError(message, slug="unknown-model")
    if operator := next((word for word in words if word in _OPERATORS), None):
        message = f"The command holds `{operator}`, but no shell runs it. Put it in a script, and name that."
        raise InputError(message, slug="bad-config")
    return words


def _is_program(path: Path) -> bool:
    """Any other file may be one that the command itself writes to."""
    return path.suffix in _SCRIPTS or (not path.suffix and os.access(path, os.X_OK))


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _digest(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size > _LARGEST_READ:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"
