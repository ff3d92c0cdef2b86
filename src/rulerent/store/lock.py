"""rulerent.lock: TOML, with one rule or case a line."""

import json
import re
import tomllib
from dataclasses import asdict
from pathlib import Path

import msgspec

from rulerent.core.errors import InputError, MeasurementError, newer_format
from rulerent.core.limits import LOCK_SIZE
from rulerent.core.lock import LOCK_NAME, Lock
from rulerent.core.toml_text import basic_string
from rulerent.disk.reading import TooLarge, decode, read_bytes
from rulerent.disk.writing import write_file

VERSION = 1
_HEAD = "# Written by `rulerent gate --record`. Commit it, and review its changes like code."
_CONFLICT = re.compile(r"^(<{7}|={7}|>{7})", re.MULTILINE)
_RESTORE = "Restore it from git, or start anew with `rulerent gate --record --loosen`."


class LockFile:
    def __init__(self, root: Path) -> None:
        self._path = root / LOCK_NAME
        self._text, self._content = "", b""
        # A cloned repository could hold a link here, which would lead the write anywhere.
        if self._path.is_symlink() or (self._path.exists() and not self._path.is_file()):
            message = "it is not a plain file, so it is neither read nor written. Remove it."
            raise InputError(message, slug="bad-lock", file=LOCK_NAME)

    def read(self) -> Lock | None:
        try:
            self._content = read_bytes(self._path, LOCK_SIZE)
            self._text = decode(self._content)
            _refuse_conflict(self._text)
            document = tomllib.loads(self._text)
            _check_version(document.get("format"))
            return msgspec.convert(document, Lock)
        except FileNotFoundError:
            return None
        except UnicodeDecodeError:
            cause = "it is not text"
        except OSError as error:
            cause = str(error.strerror)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            cause = str(error)
        message = f"it cannot be read ({cause}), so nothing was checked. {_RESTORE}"
        raise InputError(message, slug="bad-lock", file=LOCK_NAME)

    def line_of(self, *values: str) -> int:
        """The first line that holds all these strings."""
        lines = enumerate(self._text.split("\n"), 1)
        return next((number for number, line in lines if all(_toml(one) in line for one in values)), 1)

    def write(self, lock: Lock) -> None:
        text = lock_text(lock)
        try:
            if self._has_become_other_than(text):
                message = "it changed during the run, so nothing was recorded. Run the command again."
                raise MeasurementError(message, slug="edited-meanwhile", file=LOCK_NAME)
            write_file(self._path, text)
        except OSError as error:
            message = f"it cannot be written ({error.strerror}), so nothing was recorded. Check its folder."
            raise InputError(message, slug="unwritable-lock", file=LOCK_NAME) from None

    def _has_become_other_than(self, text: str) -> bool:
        """A pull, or another run, may have made it stricter than the one that was checked."""
        try:
            return read_bytes(self._path, LOCK_SIZE) not in (self._content, text.encode())
        except (FileNotFoundError, TooLarge):
            return False


def lock_text(lock: Lock) -> str:
    lines = [_HEAD, f"format = {VERSION}"]
    for key, value in asdict(lock).items():
        if isinstance(value, tuple):
            lines += ["", f"{key} = [", *(f"  {_toml(item)}," for item in value), "]"]
        else:
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join([*lines, ""])


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return basic_string(value) if isinstance(value, str) else json.dumps(value)


def _refuse_conflict(text: str) -> None:
    if found := _CONFLICT.search(text):
        message = (
            f"it holds a merge conflict, so nothing was checked. Take one side, with `git checkout --ours "
            f"{LOCK_NAME}`, and run `rulerent gate --record`."
        )
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(message, slug="lock-conflict", file=LOCK_NAME, line=line)


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError("it names no format")
    if version > VERSION:
        raise newer_format(version, VERSION, slug="newer-lock", file=LOCK_NAME)
