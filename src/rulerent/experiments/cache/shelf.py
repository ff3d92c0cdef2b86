"""What the store holds for one context, as far as it still stands."""

import threading
import zlib
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from rulerent.core.digest import digest
from rulerent.store.trials import TrialStore
from rulerent.workspace.scratch import Workspace

T = TypeVar("T")

_SUM_BYTES = 4


class Shelf:
    """Each entry is kept with its reach: the things outside the context that trials had touched by then."""

    def __init__(self, store: TrialStore, workspace: Workspace, policy: str, context: str) -> None:
        self._store, self._workspace, self._policy, self._context = store, workspace, policy, context
        self._entries = store.entries(policy, context)
        self._lock = threading.Lock()
        self._stands: dict[str, bool] = {}
        self._inherited: dict[str, str] = {}
        """The reach of the entries that have been used. What follows from them depends on it too."""
        self._written: dict[str, str] | None = None
        self._reach_key = ""

    @property
    def warnings(self) -> list[str]:
        return self._store.warnings

    def get(self, key: str, kind: type[T]) -> T | None:
        found = self._decoded(key, tuple[str, kind])  # type: ignore[valid-type]
        return found[1] if found and self._is_current(found[0]) else None

    def put(self, entries: Mapping[str, object]) -> None:
        with self._lock:
            rows = []
            if (reach := {**self._inherited, **self._workspace.reached()}) != self._written:
                self._written, self._reach_key = reach, f"reach {digest(reach)[:32]}"
                rows.append((self._reach_key, msgspec.json.encode(reach)))
            rows += [(key, msgspec.json.encode((self._reach_key, value))) for key, value in entries.items()]
            self._store.put(self._context, [(key, self._sum(key, value) + value) for key, value in rows])

    def drop(self) -> None:
        with self._lock:
            self._entries, self._written = {}, None
            self._store.drop(self._policy)

    def _is_current(self, reach_key: str) -> bool:
        with self._lock:
            if reach_key not in self._stands:
                reach = self._decoded(reach_key, dict[str, str])
                stands = reach is not None and all(
                    self._workspace.digest_of(name) == then for name, then in reach.items()
                )
                self._stands[reach_key] = stands
                self._inherited |= reach if reach and stands else {}
            return self._stands[reach_key]

    def _decoded(self, key: str, kind: Any) -> Any:
        entry = self._entries.get(key)
        if not isinstance(entry, bytes) or not entry.startswith(self._sum(key, value := entry[_SUM_BYTES:])):
            return None
        try:
            return msgspec.json.decode(value, type=kind)
        except (TypeError, ValueError, msgspec.DecodeError):
            return None

    def _sum(self, key: str, value: bytes) -> bytes:
        """SQLite does not notice a changed byte, and one can turn an outcome into another."""
        return zlib.crc32(value, zlib.crc32(f"{self._context} {key}".encode())).to_bytes(_SUM_BYTES)
