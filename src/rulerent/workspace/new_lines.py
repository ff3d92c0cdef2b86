"""What an edit added to a file."""

import stat
from difflib import SequenceMatcher
from pathlib import Path

_LARGEST = 512 << 10


def text_in(path: Path) -> str | None:
    """None for a link, and for what is large, unreadable or not text."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST:
            return None
        text = path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None
    return None if "\0" in text else text


def new_lines(before: str | None, after: str | None) -> str | None:
    if before is None or after is None:
        return None
    old, new = before.splitlines(), after.splitlines()
    spans = (span for tag, _, _, *span in SequenceMatcher(None, old, new).get_opcodes() if tag != "equal")
    return "".join(f"{line}\n" for start, end in spans for line in new[start:end])
