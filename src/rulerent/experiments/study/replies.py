"""The raw replies: a file of texts for each round, and an index of their hashes that is only added to."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from rulerent.core.errors import InputError
from rulerent.core.reply import Reply, Usage
from rulerent.disk.writing import write_file
from rulerent.experiments.study.files import date_of, hash_of, read_text
from rulerent.experiments.study.prompts import Slot, StudyCall
from rulerent.experiments.study.version import Version

REPLIES_FOLDER = "replies"
INDEX_NAME = f"{REPLIES_FOLDER}/index.jsonl"
_RESTORE = (
    f"Restore them from version control. Or move {REPLIES_FOLDER}/ out of the study: `rulerent study run` "
    "then writes out again, at no cost, all that this project's store holds."
)


class _Line(Struct, frozen=True):
    cell: str
    round: int
    prompt: str

    @property
    def slot(self) -> Slot:
        return self.cell, self.round, self.prompt


class _Text(_Line, frozen=True):
    probes: tuple[str, ...]
    """For a person who reads the file. Scoring goes by the prompt."""
    text: str


class Listed(_Line, frozen=True, omit_defaults=True):
    """A line of the index."""

    hash: str
    model: str
    date: str
    version: int
    """The number of the version under which it was gathered."""
    cut_off: bool
    usage: Usage | None = None
    used_tools: bool = False
    imported: str | None = None
    """The name of the file that it came from, if `study run` did not gather it."""
    chain: str = ""
    """The hash of this line and the one before it. The first follows the registration."""

    def is_of(self, text: str) -> bool:
        return self.hash == _hash(text)


@dataclass(frozen=True)
class RawReply:
    listed: Listed
    reply: Reply


L = TypeVar("L", bound=_Line)


def read_index(folder: Path, registration: str) -> list[Listed]:
    index: list[Listed] = []
    for number, line, data in _rows(folder, INDEX_NAME, Listed):
        if line.chain != _link(data, index[-1].chain if index else registration):
            what = "this line was edited, follows one that is gone, or belongs to another registration"
            raise _changed(INDEX_NAME, what, number)
        index.append(line)
    return index


def gathered_slots(folder: Path, registration: str) -> set[Slot]:
    """Those of which the folder holds any trace, in the index or in a file of texts."""
    texts = (line for name in _round_names(folder) for _, line, _ in _rows(folder, name, _Text))
    return {line.slot for line in (*read_index(folder, registration), *texts)}


def read_replies(folder: Path, registration: str, *, allow_lost: bool = False) -> dict[Slot, RawReply]:
    """Of all versions. A call's reply is at its `slot`. One that was edited, added or lost is refused."""
    index = {line.slot: line for line in read_index(folder, registration)}
    found: dict[Slot, RawReply] = {}
    for name in _round_names(folder):
        for number, line, _ in _rows(folder, name, _Text):
            listed = index.get(line.slot)
            if listed is None or not listed.is_of(line.text):
                what = "this reply was edited" if listed else "the index does not list this reply"
                raise _changed(name, what, number)
            found[line.slot] = RawReply(
                listed, Reply(line.text, listed.cut_off, listed.usage, model=listed.model)
            )
    lost = [listed for slot, listed in index.items() if slot not in found]
    if lost and not allow_lost:
        message = (
            f"{len(lost)} of the replies in the index are missing, first that of cell {lost[0].cell} in "
            f"round {lost[0].round}, and no other may take their place. Restore the file from version "
            "control, or repeat the `study run` or the `--import` that was cut short."
        )
        raise InputError(message, slug="replies-changed", file=_round_name(lost[0].round))
    return found


def add_replies(
    folder: Path, version: Version, answers: Iterable[tuple[StudyCall, Reply]], *, imported: str | None = None
) -> int:
    """Returns how many were written. A slot keeps its first reply for good. Call it while `held(folder)`.

    The index is written first: a text that a crash then loses is known by its hash, and can be given again.
    """
    index = read_index(folder, version.registration)
    hashes, known = {line.slot: line.hash for line in index}, len(index)
    present = set(read_replies(folder, version.registration, allow_lost=True))
    texts: dict[int, list[_Text]] = {}
    for call, reply in answers:
        if call.slot not in hashes:
            listed = _listed(call, reply, version, imported)
            index.append(_chained(listed, index[-1].chain if index else version.registration))
            hashes[call.slot] = listed.hash
        if call.slot not in present and hashes[call.slot] == _hash(reply.text):
            present.add(call.slot)
            texts.setdefault(call.round, []).append(_Text(*call.slot, call.probes, reply.text))
    if index[known:]:
        _append(folder, INDEX_NAME, index[known:])
    for number, lines in texts.items():
        _append(folder, _round_name(number), lines)
    return sum(map(len, texts.values()))


def _listed(call: StudyCall, reply: Reply, version: Version, imported: str | None) -> Listed:
    return Listed(
        *call.slot,
        hash=_hash(reply.text),
        model=reply.model,
        date=date_of(),
        version=version.stamp.number,
        cut_off=reply.cut_off,
        usage=reply.usage,
        used_tools=bool(reply.work and reply.work.calls),
        imported=imported,
    )


def _chained(line: Listed, before: str) -> Listed:
    return msgspec.structs.replace(line, chain=_link(msgspec.to_builtins(line), before))


def _link(data: dict[str, Any], before: str) -> str:
    """Of the line as it is written, so that a key which a later release adds breaks no earlier line."""
    return hash_of([before, {key: value for key, value in data.items() if key != "chain"}])[:20]


def _hash(text: str) -> str:
    return hash_of(text)[:20]


def _round_names(folder: Path) -> list[str]:
    return sorted(f"{REPLIES_FOLDER}/{path.name}" for path in folder.glob(f"{REPLIES_FOLDER}/round-*.jsonl"))


def _round_name(number: int) -> str:
    return f"{REPLIES_FOLDER}/round-{number:03}.jsonl"


def _rows(folder: Path, name: str, struct: type[L]) -> Iterator[tuple[int, L, dict[str, Any]]]:
    """Each line with its number, and as it is written."""
    # Not `splitlines`, which would also split at a U+2028 inside a reply.
    for number, line in enumerate((read_text(folder / name) or "").split("\n"), 1):
        try:
            if line.strip():
                data = json.loads(line)
                yield number, msgspec.convert(data, struct), data
        except (ValueError, RecursionError, msgspec.ValidationError):
            raise _changed(name, "this line cannot be read", number) from None


def _append(folder: Path, name: str, lines: Sequence[_Line]) -> None:
    rows = (json.dumps(msgspec.to_builtins(line), ensure_ascii=False) for line in lines)
    earlier = (read_text(folder / name) or "").rstrip()
    write_file(folder / name, "".join(f"{row}\n" for row in (earlier, *rows) if row), within=folder)


def _changed(name: str, what: str, line: int) -> InputError:
    message = f"{what}, so the replies are not those that were gathered. {_RESTORE}"
    return InputError(message, slug="replies-changed", file=name, line=line)
