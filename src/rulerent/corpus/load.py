"""A policy's corpora, loaded as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulerent.core.case import Case
from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.core.limits import CASES
from rulerent.corpus.formats import read_cases
from rulerent.corpus.generated import MARK_KEY
from rulerent.corpus.merge import merge
from rulerent.corpus.placeholders import Placeholders
from rulerent.corpus.refs import resolve
from rulerent.corpus.source import Source


@dataclass(frozen=True)
class Corpus:
    cases: tuple[Case, ...]
    warnings: tuple[str, ...]
    """Each choice made in reading that the user might not have meant, as `file:line: message`."""


def load_corpus(
    root: Path,
    refs: Sequence[str],
    placeholders: Placeholders,
    read: Callable[[Path, Source], list[Case]] = read_cases,
) -> Corpus:
    """Every ref yields a case or an InputError. A case that is marked as generated is then left out."""
    cases: list[Case] = []
    warnings: list[str] = []
    for written in refs:
        ref = resolve(root, written)
        found: list[Case] = []
        for name, path in ref.files.items():
            source = Source(name)
            found += read(path, source)
            CASES.check(len(cases) + len(found), name)
            warnings += source.warnings
        cases += _narrow(found, ref.families, written) if ref.families else found
    warnings += _unaccepted([case for case in cases if case.generated])
    cases = [case for case in cases if not case.generated]
    # After narrowing, so that a policy needs no placeholders for another policy's family.
    for case in cases:
        if undefined := placeholders.undefined(case.input):
            raise _undefined(case, undefined[0], placeholders)
    merged, overrides = merge(cases)
    return Corpus(tuple(merged), tuple(dict.fromkeys(warnings + overrides)))


def _unaccepted(cases: Sequence[Case]) -> list[str]:
    lines: dict[str, set[int]] = {}
    for case in cases:
        lines.setdefault(case.file, set()).add(case.line)
    return [
        f"{file}:{min(found)}: a generated case counts for nothing until a person accepts it. Check its "
        f'label, then delete its "{MARK_KEY}" key.' + (f" ({len(found)} lines)" if len(found) > 1 else "")
        for file, found in lines.items()
    ]


def _narrow(cases: Sequence[Case], families: Sequence[str], ref: str) -> list[Case]:
    present = {case.family.casefold(): case.family for case in cases if case.family}
    for family in families:
        if family.casefold() not in present:
            names = sorted(present.values())
            remedy = f"These exist: {', '.join(names)}." if names else "None has a family; drop the '#' part."
            raise InputError(
                f"no case has the family {family!r}.{did_you_mean(family, names)} {remedy}",
                slug="unknown-family",
                file=ref.rpartition("#")[0],
            )
    wanted = {family.casefold() for family in families}
    return [case for case in cases if case.family and case.family.casefold() in wanted]


def _undefined(case: Case, token: str, placeholders: Placeholders) -> InputError:
    return InputError(
        f"{token} has no value, so the policy would not see what the case means."
        f"{did_you_mean(token, placeholders.tokens)} Define it under [placeholders] in rulerent.toml; "
        f'if it is meant literally, as {token.strip("@")} = "{token}".',
        slug="undefined-placeholder",
        file=case.file,
        line=case.line,
    )
