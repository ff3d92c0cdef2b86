"""Following `@path` from one file to the next."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.markup import Mention, mentions
from rulerent.core.pile import Cause, Import, Kind, Loads, PileFile
from rulerent.disk.reading import is_folder

_PUNCTUATION = re.compile(r"(?<=\.md)[.,:;!?)\]}]+$", re.I)
"""It is dropped after `.md` alone: `@package.json.` names no file."""


def imports_of(launch: Launch, file: PileFile) -> tuple[Import, ...]:
    start = next((part.end for part in file.omitted if part.start == 0 and part.why == "front matter"), 0)
    pairs = ((mention, _resolve(launch, file, mention)) for mention in mentions(file.source, start))
    return tuple(found for mention, found in pairs if found.found or not mention.quoted)


def _resolve(launch: Launch, file: PileFile, mention: Mention) -> Import:
    written = _PUNCTUATION.sub("", mention.written.partition("#")[0].replace("\\ ", " "))
    path = launch.home / written[2:].lstrip("/") if written.startswith("~/") else file.real.parent / written
    target = Path(os.path.normpath(path))
    return Import(written, mention.line, target, found=lookup.exists(target))


@dataclass
class Importer:
    """Gives each file once, followed by what it imports."""

    launch: Launch
    hops: int
    read: Callable[[PileFile], PileFile]
    """The agent's way to fill in a file, or to turn it down."""
    seen: set[Path] = field(default_factory=set)

    def follow(self, file: PileFile, hop: int = 0) -> Iterator[PileFile]:
        if file.real in self.seen:
            return
        file = self.read(file)
        if file.loads is not Loads.NEVER and hop > self.hops:
            file = files.never(file, Cause.TOO_DEEP, f"imports are followed for only {self.hops} hops")
        if file.loads is Loads.NEVER:
            yield file
            return
        self.seen.add(file.real)
        file = replace(file, imports=imports_of(self.launch, file))
        yield file
        for target in dict.fromkeys(found.target for found in file.imports if found.found):
            if not is_folder(target):
                child = files.unread(self.launch, target, Kind.IMPORT, file.scope)
                yield from self.follow(replace(child, imported_by=file.path), hop + 1)


def settled(found: list[PileFile]) -> list[PileFile]:
    """A file that is turned down on one route and loads on another loads. The rest are listed once."""
    loaded = {file.real for file in found if file.loads is not Loads.NEVER}
    refused: dict[Path, PileFile] = {}
    for file in found:
        if file.real not in loaded:
            refused.setdefault(file.real, file)
    return [*(file for file in found if file.loads is not Loads.NEVER), *refused.values()]
