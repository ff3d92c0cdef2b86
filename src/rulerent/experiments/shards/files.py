"""Shards as files. One is the JSON that `ablate --shard K/N --json` prints."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from rulerent.core.digest import digest
from rulerent.core.errors import InputError
from rulerent.disk.reading import read_start
from rulerent.disk.writing import write_file
from rulerent.experiments.shards.record import Shard
from rulerent.store.folder import make_state_folder, state_path

SHARD_FORMAT = 1
_FOLDER = "shards"
_HEAD = 400


def shard_fields(shard: Shard) -> dict[str, Any]:
    body = msgspec.to_builtins(shard)
    return {
        "complete": False,
        "shard_format": SHARD_FORMAT,
        "trials": shard.trials,
        "checksum": digest(body),
        "shard": body,
    }


def is_output(start: bytes) -> bool:
    """Whether a file that starts so is rulerent's own JSON, or was just opened for that by a shell."""
    head = start[:_HEAD].replace(b"\0", b"")
    return not head or (b'"format"' in head and (b'"complete"' in head or b'"slug"' in head))


def cleared_place(root: Path, output: Path | None, index: int, count: int) -> Path:
    """Where the shard will go. An earlier one is removed, or it would stand in for a run that fails."""
    if output is None:
        make_state_folder(root)
        output = state_path(root, _FOLDER)
        for other in output.glob("*-of-*.json"):
            if not other.name.endswith(f"-of-{count}.json"):
                other.unlink(missing_ok=True)
    elif not output.is_dir():
        return _cleared(output)
    return _cleared(output / f"{index}-of-{count}.json")


def _cleared(path: Path) -> Path:
    """`-o AGENTS.md` must not cost anyone their config."""
    if _is_stream(path) or not os.path.lexists(path):
        return path
    if path.is_symlink() or not (_looks_like_shard(path) or is_output(_head(path))):
        what = "a link" if path.is_symlink() else "not a shard"
        message = f"it is {what}, and is not written over. Name another file, or delete it."
        raise InputError(message, slug="not-empty", file=str(path))
    if _looks_like_shard(path):
        path.unlink(missing_ok=True)
    return path


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which may lead to a file that the shell has opened."""
    if path.is_symlink():
        return str(path.parent) in ("/dev", "/dev/fd", "/proc/self/fd")
    return path.exists() and not (path.is_file() or path.is_dir())


def write_shard(shard: Shard, path: Path) -> None:
    text = json.dumps({"format": 1, **shard_fields(shard)}) + "\n"
    if _is_stream(path):
        path.write_text(text)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, text)


def read_shards(root: Path, paths: Sequence[Path]) -> list[tuple[str, Shard]]:
    """Each with the name of its file. Without paths, those of the default place."""
    found: list[Path] = []
    for path in paths or [state_path(root, _FOLDER)]:
        if paths and not path.is_dir():
            found.append(path)
            continue
        within = [one for one in sorted(path.rglob("*")) if _looks_like_shard(one)]
        if not within:
            raise InputError(
                f"{path} holds no shard, so there is nothing to merge. Name the files that "
                "`rulerent ablate --shard K/N` wrote.",
                slug="missing-shard",
            )
        found += within
    return [(str(path), _read(path)) for path in found]


def _head(path: Path) -> bytes:
    return read_start(path, _HEAD).replace(b"\0", b"")


def _looks_like_shard(path: Path) -> bool:
    try:
        start = _head(path)
    except OSError:
        return False
    # A tool that sorts keys puts the checksum first.
    return b'"shard_format"' in start or (b'"checksum"' in start and b'"complete"' in start)


def _read(path: Path) -> Shard:
    def refuse(why: str, slug: str = "bad-shard", remedy: str = "Run that shard again.") -> InputError:
        return InputError(f"{why}, so nothing was merged. {remedy}", slug=slug, file=str(path))

    if not os.access(path, os.R_OK) or not path.is_file():
        raise refuse("there is no such file to read", "missing-shard", "Check the path.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        remedy = "Run that shard again, with `-o FILE` or `--json > FILE`."
        raise refuse("it is empty, cut short or no JSON", remedy=remedy) from None
    fields = document if isinstance(document, dict) else {}
    if isinstance(error := fields.get("error"), dict):
        raise refuse(f"that run ended in an error ({error.get('slug')})")
    formats = fields.get("format"), fields.get("shard_format")
    if None in formats:
        raise refuse("it is no shard", remedy="Name the files that `rulerent ablate --shard K/N` wrote.")
    if odd := [one for one in formats if type(one) is not int]:
        raise refuse(f"it is damaged: its format is {json.dumps(odd[0])[:20]}, which is not a whole number")
    if unknown := [one for one in zip(formats, (1, SHARD_FORMAT), strict=True) if one[0] != one[1]]:
        why = f"it has format {unknown[0][0]}, and this rulerent reads format {unknown[0][1]}"
        raise refuse(why, "shard-format", "Merge with the release that ran the shards.")
    if fields.get("checksum") != digest(fields.get("shard")):
        raise refuse("it is damaged: its content does not match its checksum")
    try:
        return msgspec.convert(fields["shard"], Shard)
    except (msgspec.ValidationError, KeyError) as error:
        raise refuse(f"it is damaged ({error})") from None
