"""A case as a scanner meets it: a file, or one line of a file."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated

import msgspec

from rulerent.core.case import Case
from rulerent.core.errors import InputError
from rulerent.corpus.placeholders import Placeholders

_STEERING = {".git", ".gitignore", ".gitleaksignore", ".semgrepignore"}
"""A case with such a name would change how other cases are scanned."""
_LONGEST_NAME = 255
_LETTERS = str.maketrans("0123456789", "bcdfghjkmn")


class Target(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    path: str | None = None
    line: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """Only a finding that starts here counts."""
    only: tuple[str, ...] = ()
    """Only a finding of one of these rules counts."""
    about: tuple[str, ...] = ()
    """The rules that the case was written for."""


@dataclass(frozen=True)
class Naming:
    """Where files go. A file's place follows from the file alone, so that no batch changes an outcome."""

    suffix: str
    exact: bool
    """A path that a case gives starts at the top, as a rule such as `^docs/` needs it to."""
    lettered: bool
    """Made-up names have letters in place of digits. If that changes an outcome, a rule looks at them."""

    def made_up(self, digits: str) -> str:
        return digits.translate(_LETTERS) if self.lettered else digits

    def place(self, target: Target) -> str:
        if target.path and self.exact:
            return target.path
        digest = hashlib.sha256(json.dumps([target.path, target.text]).encode()).digest()
        name = self.made_up(f"{int.from_bytes(digest[:8]):020}")
        return f"{name}/{target.path}" if target.path else name + self.suffix


def target_of(case: Case, placeholders: Placeholders | None = None) -> Target:
    payload = placeholders.fill(case.input) if placeholders else case.input
    try:
        target = Target(payload) if isinstance(payload, str) else msgspec.convert(dict(payload), Target)
    except msgspec.ValidationError as error:
        raise _refusal(
            case, f'this input is no file ({error}). Write a string, or {{"text": ..., "path": ...}}.'
        ) from None
    if target.line and target.line > target.text.count("\n") + 1:
        raise _refusal(case, f"the text has no line {target.line}. Correct the case.")
    if target.path is None:
        return target
    path = PurePosixPath(target.path)
    is_odd = "\0" in target.path or any(len(part.encode()) > _LONGEST_NAME for part in path.parts)
    if is_odd or not path.parts or path.is_absolute() or {"..", *_STEERING} & set(path.parts):
        raise _refusal(
            case,
            f"a case cannot lie at {target.path!r}. Give a path from the project's root, with no `..`, and "
            "not that of an ignore file.",
        )
    return msgspec.structs.replace(target, path=str(path))


def layers(files: Iterable[tuple[str, str]]) -> list[Mapping[str, str]]:
    """Places and texts, in as few trees as can hold them. Only exact paths ever collide."""
    trees: list[tuple[dict[str, str], set[str]]] = []
    for place, text in dict.fromkeys(files):
        parents = {str(parent) for parent in PurePosixPath(place.casefold()).parents}
        fitting = (
            (tree, used)
            for tree, used in trees
            if not {place.casefold(), f"{place.casefold()}/"} & used and not parents & used
        )
        tree, used = next(fitting, None) or ({}, set())
        if not tree:
            trees.append((tree, used))
        tree[place] = text
        used |= {place.casefold(), *(f"{parent}/" for parent in parents)}
    return [tree for tree, _ in trees]


def collides(place: str, other: str) -> bool:
    """Whether no tree can hold a file at both."""
    return len(layers([(place, "one"), (other, "another")])) > 1


def _refusal(case: Case, message: str) -> InputError:
    return InputError(message, slug="bad-input", file=case.file, line=case.line)
