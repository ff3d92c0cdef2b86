"""Why a path that a person wrote names no file."""

import os
import re
import unicodedata
from pathlib import Path, PurePosixPath

from rulerent.core.hints import meant
from rulerent.disk.inside import is_inside

_ESCAPED = re.compile(r"[\b\t\n\f\r\x1b]")


def path_hint(root: Path, written: str) -> str:
    """A sentence with a space before it, or nothing."""
    if "\\" in written and os.sep == "/":
        return " Write / between folders, not a backslash: that works on Windows too."
    if _ESCAPED.search(written):
        return " In double quotes, a backslash starts an escape such as \\t. Write / between folders."
    if written.startswith("~") or re.search(r"\$\{?[A-Z]|%\w+%", written):
        return " Neither ~ nor a variable is expanded here."
    if re.search("[\u201c\u201d]", written):
        return " It has curly quotes, as a word processor makes them: type straight ones."
    try:
        guess = _nearest_path(root, written)
    except PermissionError:
        return " A folder on the way may not be read. Check its permissions."
    if guess is None:
        return ""
    if unicodedata.normalize("NFC", guess) == unicodedata.normalize("NFC", written):
        return f" On the disk, its accents are in another Unicode form: {guess!a}. Rename it."
    return f" Did you mean {guess!r}?"


def _nearest_path(root: Path, written: str) -> str | None:
    """Only the project's own folders are listed, so that a hint shows no name from elsewhere."""
    found = PurePosixPath()
    for part in PurePosixPath(written).parts:
        if part in ("/", "..") or not is_inside(root, str(found)):
            return None
        try:
            names = sorted(child.name for child in (root / found).iterdir())
        except PermissionError:
            raise
        except OSError:
            return None
        if (name := part if part in names else meant(part, names, cutoff=0.8)) is None:
            return None
        found /= name
    return None if found == PurePosixPath(written) else str(found)
