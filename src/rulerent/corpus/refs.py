"""An entry of a policy's `corpus` list, resolved to files and families."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean, meant
from rulerent.disk.globs import matches, shown_path
from rulerent.disk.missing import path_hint
from rulerent.disk.reading import is_file, is_folder

BUILTIN = "builtin:"
_BUILTIN_FOLDER = Path(__file__).with_name("builtin")


@dataclass(frozen=True)
class Ref:
    files: Mapping[str, Path]
    """By the name that cases and messages give them."""
    families: tuple[str, ...]
    """Empty for all of them."""


def builtin_names() -> list[str]:
    return sorted(path.stem for path in _BUILTIN_FOLDER.glob("*.jsonl"))


def resolve(root: Path, ref: str) -> Ref:
    # The whole of it is tried first, since a file's name can hold a `#`.
    if files := _files(root, ref):
        return Ref(files, ())
    target, mark, narrowing = ref.rpartition("#")
    if mark and (files := _files(root, target)):
        return Ref(files, tuple(family.strip() for family in narrowing.split(",")))
    raise _not_found(root, target if mark and "." not in narrowing else ref)


def _files(root: Path, target: str) -> dict[str, Path]:
    if target.startswith(BUILTIN):
        name = target.removeprefix(BUILTIN)
        return {target: _BUILTIN_FOLDER / f"{name}.jsonl"} if name in builtin_names() else {}
    if is_file(root / target):
        return {shown_path(root, root / target): root / target}
    # A broken link stays in, to be reported when it is read.
    paths = [root / match for match in matches(root, target)]
    return {shown_path(root, path): path for path in paths if not is_folder(path)}


def _not_found(root: Path, target: str) -> InputError:
    if target.startswith(BUILTIN):
        names = builtin_names()
        return InputError(
            f"there is no such starter corpus.{did_you_mean(target.removeprefix(BUILTIN), names)} "
            f"These exist: {', '.join(BUILTIN + name for name in names)}.",
            slug="unknown-builtin",
            file=target,
        )
    if is_folder(root / target):
        problem = f"this is a folder, not a corpus. Name its files, as in '{Path(target, '*.jsonl')}'."
    elif any(char in target for char in "*?["):
        problem = f"no file under {root} matches, so no rule would be measured. Correct the pattern."
    else:
        problem = f"no such corpus, so no rule would be measured. Correct the path; it starts from {root}."
    hint = path_hint(root, target) or _builtin_hint(target)
    return InputError(problem + hint, slug="missing-corpus", file=target)


def _builtin_hint(target: str) -> str:
    """For `everyday`, `builtin/everyday` or `built-in:everyday`."""
    name = meant(re.sub(r"(?i)^bu[a-z-]*[:/]\s*", "", target), builtin_names(), cutoff=0.8)
    return f" Did you mean {BUILTIN + name!r}?" if name else ""
