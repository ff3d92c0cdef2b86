"""Cases from several files as one list, with each payload once and each id once."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.corpus.refs import BUILTIN

_SHARPNESS = {Label.KNOWN_GAP: 0, Label.FLAG: 1, Label.PASS: 1, Label.DENY: 2, Label.ASK: 2, Label.ALLOW: 2}


def merge(cases: Sequence[Case]) -> tuple[list[Case], list[str]]:
    """The cases in the order that they first appear, and warnings."""
    groups: dict[str, list[Case]] = {}
    owners: dict[str, tuple[str, Case]] = {}
    for case in cases:
        digest = _digest(case)
        groups.setdefault(digest, []).append(case)
        owner_digest, owner = owners.setdefault(case.id, (digest, case))
        if case.id and owner_digest != digest:
            raise InputError(
                f"the id {case.id!r} also names another input at {_place(owner)}, "
                "so results could not tell them apart. Rename one.",
                slug="duplicate-id",
                file=case.file,
                line=case.line,
            )
    # Eight digits are likely to collide in a corpus of some 80,000 cases.
    uses = Counter(digest[:8] for digest in groups)
    merged, warnings = [], list[str]()
    for digest, group in groups.items():
        case = _choose(group, warnings)
        is_free = uses[digest[:8]] == 1 and digest[:8] not in owners
        merged.append(replace(case, id=case.id or digest[: 8 if is_free else 16]))
    return merged, warnings


def _digest(case: Case) -> str:
    return hashlib.sha256(json.dumps([case.input, case.branch], sort_keys=True).encode()).hexdigest()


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
