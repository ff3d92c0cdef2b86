"""The JSON files that are no settings, but bear on what settings mean."""

import json
from pathlib import Path

from rulerent.disk.reading import read_start

# Claude Code's own record of its projects grows to many megabytes.
_LARGEST = 256 << 20


def object_in(path: Path, key: str) -> dict[str, object]:
    """The object under a top-level key. Empty where there is none, or the file cannot be read."""
    try:
        document = json.loads(read_start(path, _LARGEST))
    except (OSError, ValueError, RecursionError):
        return {}
    found = document.get(key) if isinstance(document, dict) else None
    return found if isinstance(found, dict) else {}
