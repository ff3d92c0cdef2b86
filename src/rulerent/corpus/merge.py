"""Cases from several files as one list, with each payload once and each id once."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.corpus.digests import digests_of
from rulerent.corpus.refs import BUILTIN

_SHARPNESS = {Label.KNOWN_GAP: 0, Label.FLAG: 1, Label.PASS: 1, Label.DENY: 2, Label.ASK: 2, Label.ALLOW: 2}


def merge(cases: Sequence[Case]) -> tuple[list[Case], list[str]]:
    """The cases in the order that they first appear, and warnings. One with no id is given one."""
    digests = digests_of(cases, "input", "branch")
    given = _given_ids(cases, digests)
    chosen, warnings = dict(zip(digests, cases, strict=True)), list[str]()
    if len(chosen) < len(cases):
        groups: dict[str, list[Case]] = {digest: [] for digest, uses in Counter(digests).items() if uses > 1}
        for digest, case in zip(digests, cases, strict=True):
            if digest in groups:
                groups[digest].append(case)
        chosen.update((digest, _choose(group, warnings)) for digest, group in groups.items())
    # Eight digits are likely to collide in a corpus of some 80,000 cases.
    heads = [digest[:8] for digest in chosen]
    taken = {head for head, uses in Counter(heads).items() if uses > 1}.union(given)
    # In place, since copying would take much of the time and the memory. No one holds the cases yet.
    name = vars(Case)["id"].__set__
    for (digest, case), head in zip(chosen.items(), heads, strict=True):
        if not case.id:
            name(case, digest[:16] if head in taken else head)
    return list(chosen.values()), warnings


def _given_ids(cases: Sequence[Case], digests: Sequence[str]) -> Collection[str]:
    """Each must name one input."""
    firsts: dict[str, int] = {}
    for at, case in enumerate(cases):
        if case.id and digests[first := firsts.setdefault(case.id, at)] != digests[at]:
            raise InputError(
                f"the id {case.id!r} also names another input at {_place(cases[first])}, "
                "so results could not tell them apart. Rename one.",
                slug="duplicate-id",
                file=case.file,
                line=case.line,
            )
    return firsts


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
