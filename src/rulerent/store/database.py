"""Opens a SQLite file of working state."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from rulerent.core.errors import newer_format
from rulerent.store.folder import FOLDER_NAME, make_state_folder, state_path


def connect(root: Path | None, name: str, version: int, tables: str) -> sqlite3.Connection:
    """For any thread. Each statement is committed when it returns. Without a project, it is in memory."""
    if root:
        make_state_folder(root)
    path = state_path(root, name) if root else ":memory:"
    connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        found = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > version:
            raise newer_format(found, version, slug="newer-store", file=f"{FOLDER_NAME}/{name}")
        # With this log a commit survives a kill, and need not wait for the disk. Not all disks allow it.
        with suppress(sqlite3.OperationalError):
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if found < version:
            connection.executescript(f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {version}; COMMIT;")
    except BaseException:
        connection.close()
        raise
    return connection
