"""The lock: one file for the registration and one for each amendment, chained by hash."""

import json
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from rulerent.core.errors import InputError, newer_format
from rulerent.core.prose import PileRule
from rulerent.core.request import PileText
from rulerent.core.study import Stamp
from rulerent.core.weight import Weight
from rulerent.disk.writing import write_file
from rulerent.experiments.study.design import MAIN
from rulerent.experiments.study.draft import Draft, parse_draft
from rulerent.experiments.study.files import hash_of, read_text
from rulerent.experiments.study.version import Snapshot, Version
from rulerent.syntax.toml_tables import TomlFile

FORMAT = 1
SCORER = 1
"""Raised when the same reply could be split, judged or decided otherwise: tests/study/test_releases.py tells.

A study that was locked under another number still opens, and its report says so.
"""
LOCK_FOLDER = "lock"
PENDING = "<the hash of this version>"
"""Stands for a version's hash until that is known."""


class _Pile(Struct, frozen=True):
    files: tuple[PileText, ...]
    """Here `source` and `text` are the names of files under lock/pile."""
    rules: tuple[PileRule, ...]
    probed: dict[str, tuple[str, ...]]
    weight: Weight


class _Lock(Struct, frozen=True):
    format: int
    stamp: Stamp
    scorer: int
    document: str
    """The hash of the readable document, with `PENDING` in place of the version's own."""
    prompts: dict[str, tuple[str, ...]]
    design: dict[str, Any]
    piles: dict[str, _Pile]


def lock_name(number: int) -> str:
    return f"{LOCK_FOLDER}/{f'amendment-{number}' if number else 'registration'}.json"


def document_name(number: int) -> str:
    return f"AMENDMENT-{number}.md" if number else "PREREGISTRATION.md"


def write_lock(folder: Path, version: Version, document: str) -> Version:
    """Gives the version its hash. The lock gets its name last, so a version is locked whole or not at all."""
    piles = {name: _keep(folder, pile) for name, pile in version.piles.items()}
    design, number = msgspec.to_builtins(version.design), version.stamp.number
    lock = _Lock(
        FORMAT, version.stamp, version.scorer, hash_of(document), dict(version.prompts), design, piles
    )
    data = json.loads(json.dumps(msgspec.to_builtins(lock)))
    seal = data["stamp"]["hash"] = hash_of(data)
    pending = _pending(folder, number)
    write_file(pending, json.dumps(data, indent=1, ensure_ascii=False) + "\n", within=folder)
    write_file(folder / document_name(number), document.replace(PENDING, seal))
    pending.replace(folder / lock_name(number))
    return replace(
        version, stamp=replace(version.stamp, hash=seal), registration=version.registration or seal
    )


def read_locks(folder: Path) -> list[Version]:
    """Empty if the study is not registered."""
    paths = [*folder.glob(f"{LOCK_FOLDER}/amendment-*.json"), *folder.glob("AMENDMENT-*.md")]
    numbers = [int(found[1]) for path in paths if (found := re.fullmatch(r"\w+-(\d{1,6})", path.stem))]
    numbers = [number for number in numbers if not was_cut_short(folder, number)]
    if not numbers and not (folder / lock_name(0)).exists():
        return []
    versions: list[Version] = []
    for number in range(max(numbers, default=0) + 1):
        versions.append(_version(folder, number, versions))
    return versions


def was_cut_short(folder: Path, number: int) -> bool:
    """Whether a command ended while it wrote this version. Its document then counts for nothing."""
    return _pending(folder, number).exists() and not (folder / lock_name(number)).exists()


def _pending(folder: Path, number: int) -> Path:
    return (folder / lock_name(number)).with_suffix(".pending")


def tampered(name: str, what: str) -> InputError:
    message = (
        f"{what}, so the study is not the one that was registered. Restore the file from version control. "
        f"To change a study, edit study.toml and run `rulerent study amend`."
    )
    return InputError(message, slug="study-tampered", file=name)


def _version(folder: Path, number: int, earlier: list[Version]) -> Version:
    name = lock_name(number)
    lock = _read(folder, name)
    stamp = lock.stamp
    if (stamp.number, stamp.previous) != (number, earlier[-1].stamp.hash if earlier else None):
        raise tampered(name, "it does not follow from the version before it")
    document = read_text(folder / document_name(number))
    if document is None:
        raise tampered(document_name(number), "it is missing")
    if PENDING in document or hash_of(document.replace(stamp.hash, PENDING)) != lock.document:
        raise tampered(document_name(number), "it was edited")
    draft = parse_draft(TomlFile(name, "", lock.design, "study-tampered"))
    if not _is_whole(lock, draft):
        raise tampered(name, "its piles or prompts are not those of its design")
    piles = {key: _snapshot(folder, pile) for key, pile in lock.piles.items()}
    registration = earlier[0].stamp.hash if earlier else stamp.hash
    return Version(
        stamp, registration, draft.design, draft.probes, draft.canaries, piles, lock.prompts, lock.scorer
    )


def _is_whole(lock: _Lock, draft: Draft) -> bool:
    """A hash shows only that a lock is as its writer left it, and anyone may have written it."""
    design = draft.design
    calls = 1 if design.ask == "together" else len(draft.probes)
    return (
        lock.piles.keys() == design.pile.keys()
        and all(pile.files for pile in lock.piles.values())
        and all(probe.id in lock.piles[MAIN].probed for probe in draft.probes)
        and all(len(lock.prompts.get(cell.name, ())) == calls for cell in design.cell)
    )


def _read(folder: Path, name: str) -> _Lock:
    text = read_text(folder / name)
    if text is None:
        raise tampered(name, "it is missing")
    try:
        data = json.loads(text)
        if data["format"] > FORMAT:
            raise newer_format(data["format"], FORMAT, slug="newer-study", file=name)
        lock = msgspec.convert(data, _Lock)
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise tampered(name, "it cannot be read as a lock") from None
    if hash_of({**data, "stamp": {**data["stamp"], "hash": PENDING}}) != lock.stamp.hash:
        raise tampered(name, "it does not match its hash")
    return lock


def _keep(folder: Path, pile: Snapshot) -> _Pile:
    def kept(path: str, text: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(path).stem).strip("-")[:40]
        name = f"{stem}-{hash_of(text)[:20]}.txt"
        write_file(folder / LOCK_FOLDER / "pile" / name, text, within=folder)
        return name

    def stored(file: PileText) -> PileText:
        source = kept(file.path, file.source)
        is_whole = file.text == file.source.strip()
        return PileText(file.path, source, source if is_whole else kept(file.path, file.text))

    return _Pile(tuple(map(stored, pile.files)), pile.rules, dict(pile.probed), pile.weight)


def _snapshot(folder: Path, pile: _Pile) -> Snapshot:
    def kept(name: str) -> str:
        shown = f"{LOCK_FOLDER}/pile/{PurePosixPath(name).name}"
        text = read_text(folder / shown)
        if text is None or not name.endswith(f"-{hash_of(text)[:20]}.txt"):
            raise tampered(
                shown, f"this snapshot of the pile {'is missing' if text is None else 'was edited'}"
            )
        return text

    files = tuple(PileText(file.path, kept(file.source), kept(file.text).strip()) for file in pile.files)
    return Snapshot(files, pile.rules, pile.probed, pile.weight)
