"""Every reply that was paid for, in SQLite."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.reply import Reply
from rulerent.store.database import connect
from rulerent.store.folder import FOLDER_NAME, state_path

VERSION = 1
_NAME = "replies.sqlite"
_SHOWN = f"{FOLDER_NAME}/{_NAME}"
_TABLES = """
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, at TEXT NOT NULL, reply TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS choices (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


class ReplyStore:
    """For any thread. The file is made at the first write; without a project, all is kept in memory."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Reply | None:
        found = self._read("SELECT reply FROM replies WHERE key = ?", key)
        try:
            return None if found is None else msgspec.convert(json.loads(found), Reply)
        except (ValueError, TypeError) as error:
            raise _damaged(error) from None

    def put(self, key: str, reply: Reply) -> None:
        """Committed when it returns."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._write("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", key, now, json.dumps(asdict(reply)))

    def choice(self, key: str) -> Any:
        found = self._read("SELECT value FROM choices WHERE key = ?", key)
        try:
            return None if found is None else json.loads(found)
        except ValueError as error:
            raise _damaged(error) from None

    def keep_choice(self, key: str, value: Any) -> None:
        self._write("INSERT OR REPLACE INTO choices VALUES (?, ?)", key, json.dumps(value))

    def check_writable(self) -> None:
        """Before money is spent on a reply that could not be kept."""
        self._write(f"PRAGMA user_version = {VERSION}")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _read(self, statement: str, key: str) -> str | None:
        if not self._connection and self._root and not state_path(self._root, _NAME).exists():
            return None
        with self._open() as connection:
            row = connection.execute(statement, (key,)).fetchone()
        return row[0] if row else None

    def _write(self, statement: str, *values: str) -> None:
        with self._open() as connection:
            connection.execute(statement, values)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or connect(self._root, _NAME, VERSION, _TABLES)
                yield self._connection
            except (sqlite3.OperationalError, OSError) as error:
                message = f"it cannot be used ({error}), so replies would be lost. Mend that, and run again."
                raise MeasurementError(message, slug="no-store", file=_SHOWN) from None
            except sqlite3.DatabaseError as error:
                raise _damaged(error) from None


def _damaged(error: Exception) -> InputError:
    message = f"it is damaged ({error}). Move it away; the replies in it will then be asked for again."
    return InputError(message, slug="bad-store", file=_SHOWN)
