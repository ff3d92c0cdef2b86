"""What the checks share. A check takes bytes, parses them and asserts; nothing in them is ever run."""

import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

from rulerent.agents.launch import Launch


def as_text(data):
    return data.decode(errors="replace")


def two_texts(data):
    """The first line, and the rest."""
    first, _, rest = as_text(data).partition("\n")
    return first, rest


def assert_in_order(spans, size):
    assert all(0 <= start <= end <= size for start, end in spans), "a span lies outside the text"
    assert all(one[1] <= other[0] for one, other in pairwise(spans)), "spans overlap"


def assert_is_line(line, text):
    assert line is None or 1 <= line <= text.count("\n") + text.count("\r") + 1, "no such line"


def some(items, data, most=3):
    """A few of the items, always the same for the same input."""
    start = len(data) % len(items) if items else 0
    return [*items[start:], *items[:start]][:: max(1, len(items) // most)][:most]


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="parsers-")


def folder():
    return Path(_scratch().name).resolve()


def saved(name, data):
    path = folder() / name
    path.write_bytes(data)
    return path


def launch():
    root, home = folder() / "project", folder() / "home"
    root.mkdir(exist_ok=True)
    return Launch(root, root, home, False, home / "claude", home / "codex", home / "managed")
