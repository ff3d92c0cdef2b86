"""The calls that were read, kept on disk: there may be millions, each one different."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from rulerent.core.errors import MeasurementError
from rulerent.core.traffic import DistinctCall, Ending, LoggedCall, Traffic
from rulerent.corpus.cases import is_branch_name
from rulerent.disk.inside import place_in

_BATCH_CALLS = 200
_BATCH_BYTES = 1 << 20
_MOST_ORIGINS = 1000
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -24000;
    CREATE TABLE inputs (digest BLOB UNIQUE, agent, tool, input, folder, branch);
    CREATE TABLE calls (id, same, digest, agent, is_kept, time, fate, PRIMARY KEY (id, same)) WITHOUT ROWID;
"""
# A fork of a session stamps its copy of a call with the time of the fork.
_ADD_CALL = """
    INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        time = coalesce(min(time, excluded.time), time, excluded.time),
        digest = CASE WHEN is_kept THEN digest ELSE excluded.digest END,
        is_kept = max(is_kept, excluded.is_kept),
        fate = CASE fate WHEN 'unknown' THEN excluded.fate ELSE fate END
"""
_DISTINCT = """
    SELECT inputs.agent, tool, input, folder, branch, number, last, fate
    FROM (SELECT digest, count(*) AS number, max(time) AS last, fate FROM calls WHERE is_kept GROUP BY digest)
    CROSS JOIN inputs USING (digest)
"""


@contextmanager
def open_database() -> Iterator[sqlite3.Connection]:
    """With no name, SQLite unlinks its file at once, so even `kill -9` leaves no copy of a secret behind."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise MeasurementError(
            f"The calls cannot be kept in a temporary file ({error}), so nothing was measured. "
            "Point TMPDIR at a disk with as much room as the logs take.",
            slug="no-room",
        ) from None


class Ledger:
    def __init__(self, database: sqlite3.Connection, root: Path, all_projects: bool) -> None:
        self._database, self._root, self._all_projects = database, root, all_projects
        self._origins: set[str] = set()
        """The folders of the first calls that were left out."""
        self._folder = lru_cache(maxsize=1024)(self._folder_of)
        database.executescript(_SCHEMA)

    def fill(self, entries: Iterable[LoggedCall | Ending]) -> None:
        for entry in entries:
            if isinstance(entry, LoggedCall):
                self._add(entry)
            else:
                self._database.execute(
                    "UPDATE calls SET fate = ? WHERE id = ? AND fate = 'unknown'",
                    (entry.fate, digest(entry.id)),
                )

    def is_from_a_copy(self) -> bool:
        """Whether the calls left out are all of one folder and what is below it, or of none that is here."""
        origins = sorted(self._origins)
        if not 0 < len(origins) < _MOST_ORIGINS:
            return False
        is_one = all(f"{origin}/".startswith(f"{origins[0]}/") for origin in origins)
        return is_one or not any(map(os.path.isdir, origins))

    def start_again_with_all(self) -> None:
        self._all_projects = True
        self._database.execute("DELETE FROM calls")

    def traffic(self) -> Traffic:
        def counts(column: str) -> dict[str, int]:
            return dict(query(f"SELECT {column}, count(*) FROM calls WHERE is_kept GROUP BY 1"))

        query = self._database.execute
        [[distinct]] = query("SELECT count(DISTINCT digest) FROM calls WHERE is_kept")
        [[elsewhere]] = query("SELECT count(*) FROM calls WHERE NOT is_kept")
        [[first, last]] = query("SELECT min(time), max(time) FROM calls WHERE is_kept")
        return Traffic(counts("agent"), counts("fate"), distinct, elsewhere, first, last)

    def batches(self) -> Iterator[list[DistinctCall]]:
        batch: list[DistinctCall] = []
        size = 0
        for agent, tool, given, *rest in self._database.execute(_DISTINCT):
            batch.append(DistinctCall(agent, tool, msgspec.json.decode(given), *rest))
            size += len(given)
            if len(batch) == _BATCH_CALLS or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _add(self, call: LoggedCall) -> None:
        folder = self._folder(call.cwd)
        is_kept = self._all_projects or folder is not None or self._folder(call.session_cwd) is not None
        if not is_kept and len(self._origins) < _MOST_ORIGINS:
            self._origins.add((call.session_cwd or call.cwd or "")[:4096])
        # Claude Code writes HEAD where no branch is checked out.
        branch = (
            call.branch if call.branch and call.branch != "HEAD" and is_branch_name(call.branch) else None
        )
        given = msgspec.json.encode(call.input, order="sorted")
        key = digest(f"{call.agent}\0{call.tool}\0{folder or ''}\0{branch}\0", given)
        if is_kept:
            self._database.execute(
                "INSERT OR IGNORE INTO inputs VALUES (?, ?, ?, ?, ?, ?)",
                (key, call.agent, call.tool, given, folder or "", branch),
            )
        # Small models number their calls from one in every session, so the id alone is not enough.
        same = digest(f"{call.agent}\0{call.tool}\0", given)
        self._database.execute(
            _ADD_CALL, (digest(call.id), same, key, call.agent, is_kept, call.time, call.fate)
        )

    def _folder_of(self, cwd: str | None) -> str | None:
        """From the project's root, which is the empty string. None for a folder outside it."""
        if not cwd or not cwd.startswith("/") or "\0" in cwd or len(cwd) > 4096:
            return None
        place = place_in(self._root, cwd)
        return "" if place == "." else place


def digest(text: str, more: bytes = b"") -> bytes:
    return hashlib.blake2b(text.encode(errors="replace") + more, digest_size=12).digest()
