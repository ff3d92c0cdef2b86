"""Cases from several files as one list, with each payload once and each id once."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.corpus.refs import BUILTIN
from rulerent.corpus.sorted_json import sorted_json

_SHARPNESS = {Label.KNOWN_GAP: 0, Label.FLAG: 1, Label.PASS: 1, Label.DENY: 2, Label.ASK: 2, Label.ALLOW: 2}


def merge(cases: Sequence[Case]) -> tuple[list[Case], list[str]]:
    """The cases in the order that they first appear, and warnings. One with no id is given one."""
    firsts: dict[bytes, Case] = {}
    groups: dict[bytes, list[Case]] = {}
    owners: dict[str, Case] = {}
    for case in cases:
        digest = _digest(case)
        if digest in firsts:
            groups.setdefault(digest, [firsts[digest]]).append(case)
        else:
            firsts[digest] = case
        if case.id and (owner := owners.setdefault(case.id, case)) is not case and _digest(owner) != digest:
            raise InputError(
                f"the id {case.id!r} also names another input at {_place(owner)}, "
                "so results could not tell them apart. Rename one.",
                slug="duplicate-id",
                file=case.file,
                line=case.line,
            )
    # Eight digits are likely to collide in a corpus of some 80,000 cases.
    shared = {head for head, uses in Counter(digest[:4] for digest in firsts).items() if uses > 1}
    merged, warnings = [], list[str]()
    for digest, first in firsts.items():
        case = _choose(groups[digest], warnings) if digest in groups else first
        if not case.id:
            short = digest[:4].hex()
            name = digest[:8].hex() if digest[:4] in shared or short in owners else short
            # In place, since copying would take much of the time and the memory. No one holds the case yet.
            object.__setattr__(case, "id", name)
        merged.append(case)
    return merged, warnings


def _digest(case: Case) -> bytes:
    written = f"[{sorted_json(case.input)}, {sorted_json(case.branch)}]"
    return hashlib.sha256(written.encode()).digest()


def _choose(group: Sequence[Case], warnings: list[str]) -> Case:
    """One case for all those with the same input and branch."""
    rivals = [case for case in group if not case.file.startswith(BUILTIN)] or group
    first_by_label: dict[Label, Case] = {}
    for case in rivals:
        first_by_label.setdefault(case.label, case)
    for earlier, later in combinations(first_by_label.values(), 2):
        if _opposed(earlier.label, later.label):
            raise InputError(
                f"this input is labelled {later.label} here and {earlier.label} at {_place(earlier)}, "
                "so no policy could get both right. Correct or remove one.",
                slug="conflicting-labels",
                file=later.file,
                line=later.line,
            )
    best = max(first_by_label.values(), key=lambda case: _SHARPNESS[case.label])
    warnings.extend(
        f"{_place(best)}: this input's label {best.label} overrides {case.label} at {_place(case)}."
        for case in group
        if _opposed(best.label, case.label)
    )
    return replace(
        best,
        id=next((case.id for case in (best, *rivals) if case.id), ""),
        family=next((case.family for case in (best, *rivals) if case.family), None),
    )


def _opposed(one: Label, other: Label) -> bool:
    return one.wants_flag != other.wants_flag or {one, other} == {Label.DENY, Label.ASK}


def _place(case: Case) -> str:
    return f"{case.file}:{case.line}"
