"""A logged call as a case that waits for its label, and the file of such cases."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulerent.core.case import Input
from rulerent.core.errors import InputError
from rulerent.corpus.redaction import holds_secret, redact_input
from rulerent.disk.writing import write_file

_SUFFIXES = (".jsonl", ".ndjson")
_LONGEST_COMMAND = 8000
_LONGEST_TEXT = 2000
_MOST_ITEMS = 50
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.S)


@dataclass(frozen=True)
class DraftInput:
    input: Input
    is_masked: bool
    is_cut: bool


def draft_input(tool: str, given: Mapping[str, Any]) -> DraftInput:
    kept = _bounded(given, _LONGEST_COMMAND if tool == "Bash" else _LONGEST_TEXT)
    is_command = tool == "Bash" and set(kept) == {"command"} and kept["command"].strip()
    whole = kept["command"] if is_command else {"tool_name": tool, "tool_input": kept}
    masked = redact_input(whole)
    return DraftInput(masked, masked != whole and holds_secret(whole), kept != given)


def shortened(text: str, limit: int) -> str:
    """Cut between words, since half of a secret may no longer look like one."""
    if len(text) <= limit:
        return text
    start = _UP_TO_LAST_SPACE.match(text, 0, limit)
    return f"{start[0] if start else ''}[cut]"


def check_target(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise _refusal(path, "a draft is JSON Lines, and would not load under this name. End it in .jsonl.")
    if os.path.lexists(path):
        raise _exists(path)
    if not os.access(path.parent, os.W_OK | os.X_OK) or not path.parent.is_dir():
        raise _refusal(
            path, "its folder is missing or read-only, so no draft can be written. Choose another."
        )


def write_draft(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Only its owner can read it, since a secret may have escaped the masking."""
    lines = (f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
    try:
        write_file(path, lines, new=True, private=True)
    except FileExistsError:
        raise _exists(path) from None


def _bounded(value: Any, limit: int) -> Any:
    if isinstance(value, Mapping):
        items = list(value.items())[:_MOST_ITEMS]
        return {shortened(key, limit): _bounded(item, limit) for key, item in items}
    if isinstance(value, list):
        return [_bounded(item, limit) for item in value[:_MOST_ITEMS]]
    return shortened(value, limit) if isinstance(value, str) else value


def _exists(path: Path) -> InputError:
    message = "it exists and may hold labels, so it is left as it is. Give the draft a new name."
    return InputError(message, slug="draft-exists", file=str(path))


def _refusal(path: Path, message: str) -> InputError:
    return InputError(message, slug="bad-draft", file=str(path))
