"""Finds what can still be read in a damaged store of replies, which it leaves as it is."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from rulerent.disk.reading import open_regular

Row = tuple[str, ...]
_RECORD = re.compile(rb'([0-9a-f]{64})(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00)(\{"text": [ -~]*)')
_MOST_MISSES = 10_000


def readable_rows(path: Path, table: str) -> Iterator[Row]:
    """One at a time, so that a bad page costs only its own rows."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as old,
    ):
        # Without this, nothing is read of a file that was cut short.
        old.execute("PRAGMA writable_schema = ON")
        number = misses = 0
        while misses < _MOST_MISSES:
            number, misses = number + 1, misses + 1
            with suppress(sqlite3.Error):
                row = old.execute(f"SELECT * FROM {table} WHERE rowid = ?", (number,)).fetchone()
                if row and all(isinstance(value, str) for value in row):
                    misses = 0
                    yield row


def loose_replies(path: Path) -> Iterator[Row]:
    """From the bytes of the file and of its log, for when SQLite finds no way to them.

    A reply that is longer than a page is not found: a page number stands in its text, which is then no JSON.
    """
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError), open_regular(file) as opened:
            for found in _RECORD.finditer(opened.read()):
                key, at, rest = (part.decode() for part in found.groups())
                with suppress(ValueError, RecursionError):
                    yield key, at, rest[: json.JSONDecoder().raw_decode(rest)[1]]
