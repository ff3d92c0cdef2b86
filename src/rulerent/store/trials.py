"""The outcomes of earlier sweeps, in SQLite. They only save time, so no fault here stops a sweep."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from rulerent.core.errors import InputError
from rulerent.store.database import connect
from rulerent.store.folder import FOLDER_NAME, state_path

T = TypeVar("T")

VERSION = 1
_NAME = "trials.sqlite"
SHOWN = f"{FOLDER_NAME}/{_NAME}"
_CONTEXTS_A_POLICY = 8
_SECONDS_KEPT = 30 * 24 * 3600
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_ERROR)
"""The last is what a table that is missing gives."""
_TABLES = """
CREATE TABLE IF NOT EXISTS contexts (context TEXT PRIMARY KEY, policy TEXT NOT NULL, used REAL NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    context TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (context, key)
);
"""
_OUT_OF_USE = """
SELECT context FROM contexts WHERE used < :long_ago OR (policy = :policy AND context NOT IN
    (SELECT context FROM contexts WHERE policy = :policy ORDER BY used DESC LIMIT :most))
"""


class TrialStore:
    """For any thread. A context stands for all that the trials of one policy share."""

    def __init__(self, root: Path) -> None:
        self.warnings: list[str] = []
        self._root = root
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._is_off = False

    def entries(self, policy: str, context: str) -> dict[str, bytes]:
        """Also forgets the contexts that have gone out of use."""

        def read(connection: sqlite3.Connection) -> dict[str, bytes]:
            now = time.time()
            connection.execute("REPLACE INTO contexts VALUES (?, ?, ?)", (context, policy, now))
            terms = {"policy": policy, "long_ago": now - _SECONDS_KEPT, "most": _CONTEXTS_A_POLICY}
            for table in ("entries", "contexts"):
                connection.execute(f"DELETE FROM {table} WHERE context IN ({_OUT_OF_USE})", terms)
            return dict(connection.execute("SELECT key, value FROM entries WHERE context = ?", [context]))

        return self._attempt(read) or {}

    def put(self, context: str, entries: Iterable[tuple[str, bytes]]) -> None:
        rows = [(context, key, value) for key, value in entries]
        self._attempt(
            lambda connection: connection.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
        )

    def drop(self, policy: str) -> None:
        """In every context: what no key sees has changed for them all."""
        statement = "DELETE FROM entries WHERE context IN (SELECT context FROM contexts WHERE policy = ?)"
        self._attempt(lambda connection: connection.execute(statement, [policy]))

    def leave_alone(self, why: str) -> None:
        """Nothing is read or written from now on."""
        self._is_off = True
        self.warnings.append(why)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """One transaction."""
        with self._lock:
            if self._is_off:
                return None
            try:
                self._connection = self._connection or connect(self._root, _NAME, VERSION, _TABLES)
                with self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    return work(self._connection)
            except (sqlite3.Error, UnicodeDecodeError, OSError, InputError) as error:
                self._give_up(error)
                return None

    def _give_up(self, error: Exception) -> None:
        self._close()
        if not _is_damage(error):
            self.leave_alone(f"Trials are not kept in {SHOWN}, so the next sweep runs them again: {error}")
            return
        self.leave_alone(f"{SHOWN} is damaged ({error}), and is removed. The next sweep makes a new one.")
        with suppress(OSError, InputError):
            for suffix in ("", "-wal", "-shm"):
                state_path(self._root, f"{_NAME}{suffix}").unlink(missing_ok=True)

    def _close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None


def _is_damage(error: Exception) -> bool:
    if code := getattr(error, "sqlite_errorcode", None):
        return code & 0xFF in _DAMAGE
    # Python's own complaints are about text in the file that is no UTF-8.
    return isinstance(error, UnicodeDecodeError | sqlite3.OperationalError)
