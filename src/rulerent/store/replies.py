"""Every reply that was paid for, in SQLite."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from rulerent.core.digest import digest
from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.reply import Reply
from rulerent.disk.locks import lock
from rulerent.store.database import connect
from rulerent.store.folder import FOLDER_NAME, make_state_folder, state_path
from rulerent.store.reserve import Reserve
from rulerent.store.salvage import loose_replies, readable_rows

T = TypeVar("T")
VERSION = 1
_NAME = "replies.sqlite"
_RESCUED = "replies-rescued.sqlite"
_SHOWN = f"{FOLDER_NAME}/{_NAME}"
_TABLES = """
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, at TEXT NOT NULL, reply TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS choices (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""
_PUT = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?)"
_KEEP_CHOICE = "INSERT OR REPLACE INTO choices VALUES (?, ?)"
_UNREADABLE = (ValueError, TypeError, RecursionError)


class ReplyStore:
    """For any thread. The file is made at the first write; without a project, all is kept in memory."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._reserve: Reserve | None = None
        self._claims = ExitStack()

    def get(self, key: str) -> Reply | None:
        return self._read("SELECT CAST(reply AS BLOB) FROM replies WHERE key = ?", key, Reply)

    def put(self, key: str, reply: Reply) -> None:
        """Committed when it returns. On a full disk it goes into the reserve, and the error ends the run."""
        row = key, datetime.now(UTC).isoformat(timespec="seconds"), json.dumps(asdict(reply))
        try:
            self._write(_PUT, *row)
        except MeasurementError as error:
            if self._reserve is None:
                raise
            # Another thread must not try again before the room is really free.
            with self._lock:
                self._reserve.release()
            self._write(_PUT, *row)
            raise error from None

    def choice(self, key: str, shape: type[T]) -> T | None:
        return self._read("SELECT CAST(value AS BLOB) FROM choices WHERE key = ?", key, shape)

    def keep_choice(self, key: str, value: object) -> None:
        self._write(_KEEP_CHOICE, key, json.dumps(value))

    def claim(self, model: str, waiting: Callable[[], None]) -> None:
        """Until `close`, no other run pays this model. If one does now, this calls `waiting`, and waits."""
        if self._root is None:
            return
        with self._faults():
            make_state_folder(self._root)
            path = state_path(self._root, f"calls-{digest(model)[:12]}.lock")
            handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        self._claims.callback(os.close, handle)
        if lock(handle) == "busy":
            waiting()
            lock(handle, wait=True)

    def make_room(self, replies: int) -> None:
        """Before money is spent on a reply that could not be kept. So many may be on their way at once."""
        self._write(f"PRAGMA user_version = {VERSION}")
        if self._root:
            with self._faults():
                self._reserve = Reserve(self._root / FOLDER_NAME, replies)

    def close(self) -> None:
        with self._lock, self._claims:
            if self._reserve:
                self._reserve.release()
            if self._connection:
                self._connection.close()
                self._connection = None

    def _read(self, statement: str, key: str, shape: type[T]) -> T | None:
        with self._lock, self._faults():
            if not (self._connection or self._exists()):
                return None
            row = self._connected().execute(statement, (key,)).fetchone()
            try:
                return msgspec.convert(json.loads(row[0]), shape) if row else None
            except _UNREADABLE as error:
                raise self._damaged(error) from None

    def _write(self, statement: str, *values: str) -> None:
        with self._lock, self._faults():
            self._connected().execute(statement, values)

    def _exists(self) -> bool:
        return self._root is not None and any(
            state_path(self._root, name).exists() for name in (_NAME, _RESCUED)
        )

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            if self._root:
                _take_up_rescued(self._root)
            self._connection = connect(self._root, _NAME, VERSION, _TABLES)
        return self._connection

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise MeasurementError(
                f"it cannot be used ({getattr(error, 'strerror', None) or error}), so the run stops before "
                "it pays for a reply that could not be kept. Mend that, and the same command goes on.",
                slug="no-store",
                file=_SHOWN,
            ) from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> InputError:
        assert self._root, "a store in memory holds only what this run put there"
        try:
            rescued = _rescue(self._root)
        except (sqlite3.Error, OSError) as failure:
            remedy = (
                f"Its replies cannot be copied to {_RESCUED} ({failure}). Keep it, mend that, and run again."
            )
        else:
            remedy = (
                f"The replies that can still be read ({rescued:,}) were copied to {FOLDER_NAME}/{_RESCUED}. "
                "Move the damaged file away, and the next run goes on from those."
            )
        return InputError(f"it is damaged ({error}). {remedy}", slug="bad-store", file=_SHOWN)


def _rescue(root: Path) -> int:
    """Adds what can be read to a store of its own, and returns how many replies that holds."""
    path = state_path(root, _NAME)
    replies = [
        row for row in (*readable_rows(path, "replies"), *loose_replies(path)) if _holds(row[-1], Reply)
    ]
    choices = [row for row in readable_rows(path, "choices") if _holds(row[-1], int | list[list[str]])]
    with closing(connect(root, _RESCUED, VERSION, _TABLES)) as rescued:
        rescued.execute("BEGIN")
        rescued.executemany(_PUT, replies)
        rescued.executemany(_KEEP_CHOICE, choices)
        rescued.execute("COMMIT")
        # It will be renamed, and a log would stay behind.
        rescued.execute("PRAGMA journal_mode = DELETE")
        return int(rescued.execute("SELECT count(*) FROM replies").fetchone()[0])


def _take_up_rescued(root: Path) -> None:
    path, rescued = state_path(root, _NAME), state_path(root, _RESCUED)
    if rescued.exists() and not path.exists():
        # The log of the damaged file would be played into the sound one.
        for suffix in ("-wal", "-shm", "-journal"):
            path.with_name(_NAME + suffix).unlink(missing_ok=True)
        rescued.rename(path)


def _holds(text: str, shape: object) -> bool:
    with suppress(*_UNREADABLE):
        msgspec.convert(json.loads(text), shape)
        return True
    return False
