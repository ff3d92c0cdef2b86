"""The code of the hook's script. The server reads and compiles it for each trial, and a fork runs it."""

from __future__ import annotations

import io
import marshal

from . import memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

KIND = "script"
_MOST_READY = 16

_ready: list[CodeType] = []
"""The first versions that were used again, such as the baseline's. A fork inherits them."""
_places: dict[bytes, int] = {}
_used_again: list[bytes] = []


def as_it_stands(path: str) -> tuple[int | bytes, list[memory.Lesson]]:
    """A version for `code_of`, and the lesson if it is new."""
    source = _read(path)
    code = memory.known.get((KIND, source))
    if code is None:
        # It is kept only if rulerent, which minds the memory, hands it back.
        code = memory.to_remember(lambda: memory.compiled(source, path))
        return code, [((KIND, source), code)]
    if code and code not in _places:
        _used_again.append(code)
    return _places.get(code, code), []


def prepare() -> None:
    """Only while no fork waits, since one that does would lack what is added."""
    for code in _used_again:
        if code not in _places and len(_ready) < _MOST_READY:
            _places[code] = len(_ready)
            _ready.append(marshal.loads(code))
    _used_again.clear()


def code_of(version: int | bytes, path: str) -> CodeType:
    if isinstance(version, int):
        return memory.placed(_ready[version], path)
    if version:
        return memory.placed(marshal.loads(version), path)
    # It gives a warning or an error, which the fork must show.
    return memory.compiled(_read(path), path)


def _read(path: str) -> bytes:
    with io.FileIO(path) as file:
        return file.readall()
