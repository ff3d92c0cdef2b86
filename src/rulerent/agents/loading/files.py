"""Making a `PileFile`, and the few things that can then happen to it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import lookup
from rulerent.agents.loading.folders import repository
from rulerent.core.errors import InputError
from rulerent.core.limits import INSTRUCTIONS_SIZE
from rulerent.core.pile import Cause, CharRange, Fate, Kind, Loads, Omission, PileFile, Scope
from rulerent.disk import inside
from rulerent.disk.reading import is_file, read_start


def unread(launch: Launch, path: Path, kind: Kind, scope: Scope | None = None) -> PileFile:
    real = inside.real(path)
    scope = scope or (Scope.PROJECT if path.is_relative_to(repository(launch)) else Scope.ANCESTOR)
    outside = not inside.belongs_to(launch.root, real)
    return PileFile(path, real, launch.shown(path), kind, scope, Loads.ALWAYS, outside=outside)


def find(launch: Launch, path: Path, kind: Kind, scope: Scope | None = None) -> PileFile | None:
    return whole(unread(launch, path, kind, scope)) if lookup.exists(path) else None


def whole(file: PileFile, largest: int | None = None) -> PileFile:
    """Reads it. The agents take every file for UTF-8, and put a mark in place of a byte that is not."""
    try:
        data = read_start(file.path, INSTRUCTIONS_SIZE.most)
    except FileNotFoundError:
        return never(file, Cause.UNREADABLE, "it is a symlink to a file that does not exist")
    except OSError as error:
        return never(file, Cause.UNREADABLE, f"it cannot be read ({error.strerror})")
    if largest is not None and len(data) > largest:
        return never(file, Cause.TOO_LARGE, f"it is larger than {largest >> 20} MiB")
    return without(replace(file, source=data.decode(errors="replace")), [])


def named(file: PileFile) -> PileFile:
    """Reads one that the user has named, so that a fault is an error."""
    read = whole(file)
    if read.loads is Loads.NEVER:
        why = read.why if lookup.exists(file.path) else "it does not exist"
        raise InputError(f"{why}. Name a text file.", slug="no-file", file=file.shown)
    require_within_limit(read)
    return read


def require_within_limit(file: PileFile) -> None:
    """Of a larger file only the start was read, so its weight would be too low."""
    INSTRUCTIONS_SIZE.check(file.real.stat().st_size, file.shown)


def without(file: PileFile, omitted: Iterable[Omission], *, trim: bool = True) -> PileFile:
    """Leaves these parts out. `trim` drops a byte order mark and the white space at either end too."""
    omitted = tuple(sorted(omitted, key=lambda part: part.start))
    start = int(trim and file.source.startswith("\ufeff"))
    kept: list[CharRange] = []
    for part in omitted:
        kept.append((start, part.start))
        start = max(start, part.end)
    kept = [(first, last) for first, last in (*kept, (start, len(file.source))) if first < last]
    kept = _trimmed(file.source, kept) if trim else kept
    text = "".join(file.source[first:last] for first, last in kept)
    return replace(file, kept=tuple(kept), text=text, omitted=omitted)


def cut(file: PileFile, offset: int, why: str, *, trim: bool = True) -> PileFile:
    earlier = [part for part in file.omitted if part.start < offset]
    return without(file, [*earlier, Omission(offset, len(file.source), Fate.CUT, why)], trim=trim)


def never(file: PileFile, cause: Cause, why: str, by: Path | None = None) -> PileFile:
    return replace(file, loads=Loads.NEVER, cause=cause, why=why, kept=(), text="", displaced_by=by)


def conditional(file: PileFile, why: str) -> PileFile:
    return file if file.loads is Loads.NEVER else replace(file, loads=Loads.CONDITIONAL, why=why)


def unless_empty(file: PileFile) -> PileFile:
    if file.loads is Loads.NEVER or file.text.lstrip("\ufeff").strip():
        return file
    why = "it holds only comments or front matter" if file.omitted else "it is empty"
    return never(file, Cause.EMPTY, why)


def misnamed(launch: Launch, path: Path, kind: Kind, why: str, scope: Scope | None = None) -> PileFile:
    return never(whole(unread(launch, path, kind, scope)), Cause.WRONG_NAME, why)


def miscased(launch: Launch, path: Path, kind: Kind, scope: Scope | None = None) -> list[PileFile]:
    why = f"the name must be {path.name}, in that case"
    return [misnamed(launch, other, kind, why, scope) for other in lookup.miscased(path) if is_file(other)]


def setting(launch: Launch, path: Path, scope: Scope, key: str, value: str) -> PileFile:
    """Prose that is the value of a key in a settings file. `why` names the key."""
    file = whole(unread(launch, path, Kind.SETTING, scope))
    line = file.line_of(max(file.source.find(key), 0))
    return replace(file, loads=Loads.ALWAYS, why=key, kept=(file.span_of(line, line),), text=value)


def _trimmed(source: str, spans: list[CharRange]) -> list[CharRange]:
    filled = [index for index, (start, end) in enumerate(spans) if source[start:end].strip()]
    if not filled:
        return []
    spans = spans[filled[0] : filled[-1] + 1]
    start, end = spans[0]
    spans[0] = end - len(source[start:end].lstrip()), end
    start, end = spans[-1]
    spans[-1] = start, start + len(source[start:end].rstrip())
    return spans
