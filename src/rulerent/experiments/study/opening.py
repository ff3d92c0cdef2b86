"""Opens a registered study, and refuses one that is not as it was locked."""

import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import msgspec

from rulerent.core.errors import InputError
from rulerent.core.study import Difference
from rulerent.experiments.study.changes import differences, summary
from rulerent.experiments.study.design import Design
from rulerent.experiments.study.draft import read_draft, require_study
from rulerent.experiments.study.files import hash_of
from rulerent.experiments.study.lock import lock_name, read_locks, tampered
from rulerent.experiments.study.prompts import prompt_hashes
from rulerent.experiments.study.replies import read_index
from rulerent.experiments.study.version import Study, Version


def study_folder(project: str | PathLike[str], study: str | PathLike[str]) -> Path:
    folder = Path(project, study)
    require_study(folder)
    return folder


def open_study(folder: Path) -> Study:
    """It needs nothing but the folder: no project, no store and no model."""
    draft = read_draft(folder)
    study = locked_study(folder)
    refuse_changes(list(design_changes(study.current, draft.design)))
    return study


def locked_study(folder: Path) -> Study:
    """Whatever study.toml says now."""
    versions = read_locks(folder)
    if not versions:
        message = "this study is not registered. Lock it with `rulerent study register` before any reply."
        raise InputError(message, slug="not-registered", file=str(folder))
    latest = max((line.version for line in read_index(folder, versions[0].registration)), default=0)
    if latest >= len(versions):
        raise tampered(lock_name(latest), "it is missing, though replies were gathered under it")
    return Study(folder, tuple(versions))


def design_changes(version: Version, design: Design) -> Iterator[Difference]:
    before, after = (json.loads(json.dumps(msgspec.to_builtins(each))) for each in (version.design, design))
    return differences(before, after)


def prompt_changes(version: Version) -> Iterator[Difference]:
    """There are some only if this release words a prompt otherwise than the one that locked it."""
    for cell, hashes in prompt_hashes(version.design, version.probes, version.piles).items():
        if hashes != version.prompts[cell]:
            before, after = (hash_of(each)[:12] for each in (version.prompts[cell], hashes))
            yield from differences(before, after, f"(rulerent's wording of the prompts of {cell})")


def refuse_changes(changes: list[Difference]) -> None:
    if changes:
        raise InputError(
            f"The study has changed since it was locked: {summary(changes)}. Undo that, or record it with "
            "`rulerent study amend --reason TEXT`.",
            slug="study-changed",
        )
