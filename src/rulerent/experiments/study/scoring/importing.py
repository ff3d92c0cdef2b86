"""Brings in replies that were gathered elsewhere: all of them, or none."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from rulerent.core.errors import InputError
from rulerent.core.hints import meant
from rulerent.core.limits import STUDY_FILE_SIZE
from rulerent.core.reply import Reply
from rulerent.corpus.json_rows import read_json
from rulerent.corpus.source import Row, Source
from rulerent.corpus.text import decode
from rulerent.disk.inside import require_self_contained
from rulerent.disk.reading import read_input
from rulerent.experiments.study.draft import require_study
from rulerent.experiments.study.files import held, is_clutter
from rulerent.experiments.study.opening import open_study
from rulerent.experiments.study.prompts import Slot, StudyCall
from rulerent.experiments.study.replies import Listed, add_replies, read_index
from rulerent.experiments.study.scoring.addresses import Address, Addresses, NoSuchCall

_SHEETS = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".numbers")
_OWN_KEYS = ("probes", "system_file", "user_file", "reply_file", "settings")
"""These stand in the files that rulerent itself writes, and say nothing new."""


@dataclass(frozen=True)
class Imported:
    new: int
    known: int
    """Replies that the study held already, word for word."""
    warnings: tuple[str, ...]


class _Row(Struct, frozen=True):
    cell: str
    round: int
    text: str
    probe: str | None = None
    prompt: str | None = None
    model: str | None = None
    cut_off: bool | None = None


@dataclass(frozen=True)
class _Found:
    call: StudyCall
    reply: Reply
    source: Source
    line: int | None = None


def import_replies(folder: Path, path: Path) -> Imported:
    """`path` is a JSONL file, or a folder with a text file for each reply."""
    require_study(folder)
    with held(folder):
        study = open_study(folder)
        # By the index, which may be ahead of the texts: an import that was cut short is given again.
        kept = {line.slot: line for line in read_index(folder, study.current.registration)}
        found = list((_files if path.is_dir() else _rows)(path, Addresses(study)))
        if not found:
            raise _refusal(Source(str(path)), "it holds no reply. Name a JSONL file, or a folder of replies.")
        _refuse_clashes(found, kept)
        answers = [(each.call, each.reply) for each in found]
        new = add_replies(folder, study.current, answers, imported=path.resolve().name)
    warnings = dict.fromkeys(warning for each in found for warning in each.source.warnings)
    return Imported(new, len(found) - new, tuple(warnings))


def _refuse_clashes(found: list[_Found], kept: dict[Slot, Listed]) -> None:
    seen: set[Slot] = set()
    for each in found:
        call = each.call
        where = f"cell {call.cell} in round {call.round}"
        if call.slot in seen:
            raise _refusal(each.source, f"this is a second reply for {where}. Keep one.", each.line)
        if call.slot in kept and not kept[call.slot].is_of(each.reply.text):
            message = f"the study has another reply for {where}, and none is replaced. Leave this out."
            raise _refusal(each.source, message, each.line)
        seen.add(call.slot)


def _files(folder: Path, addresses: Addresses) -> Iterator[_Found]:
    require_self_contained(folder)
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if any(map(is_clutter, name.parts)) or (path.is_dir() and not path.is_symlink()):
            continue
        source = Source(str(path))
        if path.suffix.lower() not in (".txt", ".md"):
            raise _refusal(source, "a reply is a .txt or .md file. Move this away, or import it alone.")
        try:
            call = addresses.call_named(name.with_suffix("").as_posix())
        except NoSuchCall as error:
            raise _refusal(source, str(error)) from None
        text = _text(path, source)
        if not text:
            raise _refusal(source, "it is empty, as after a failed export. For a blank reply, write a space.")
        yield _Found(call, Reply(text), source)


def _rows(path: Path, addresses: Addresses) -> Iterator[_Found]:
    source = Source(str(path))
    if path.suffix.lower() in _SHEETS:
        raise _refusal(
            source,
            "a spreadsheet turns texts such as 1.10 into numbers or dates, so none is read. Fill in the "
            "calls.jsonl that --prompts writes, or save each reply as a .txt file.",
        )
    for given in read_json(_text(path, source), source):
        _check_keys(given, source)
        try:
            row = msgspec.convert(given.values, _Row, strict=False)
            call = addresses.call_at(Address(row.cell, row.round, row.probe, row.prompt or None))
        except msgspec.ValidationError as error:
            keys = "Give `cell`, `round` and `text`, and perhaps `probe`, `prompt`, `model`, `cut_off`."
            raise _refusal(source, f"{error}. {keys}", given.line) from None
        except NoSuchCall as error:
            raise _refusal(source, str(error), given.line) from None
        yield _Found(call, Reply(row.text, bool(row.cut_off), model=row.model or ""), source, given.line)


def _check_keys(row: Row, source: Source) -> None:
    """An import is for good, so a misspelt `cut_off` or `prompt` is not passed over."""
    known = _Row.__struct_fields__
    for key in sorted({*row.values} - {*known, *_OWN_KEYS}):
        if close := meant(key, known, cutoff=0.8):
            raise _refusal(source, f"`{key}` is not a key here. Did you mean `{close}`?", row.line)
        source.warn(f"`{key}` is not read.", row.line)


def _text(path: Path, source: Source) -> str:
    if not path.is_file():
        raise _refusal(source, "there is no such file. Name a JSONL file, or a folder of replies.")
    text = decode(read_input(path, STUDY_FILE_SIZE, source.name, "bad-import"), source)
    if "\0" in text:
        raise _refusal(source, "it is not text. Save it as UTF-8.")
    return text


def _refusal(source: Source, message: str, line: int | None = None) -> InputError:
    return source.error(f"{message} Nothing was imported.", "bad-import", line)
