"""`study register`: checks a design, and locks it."""

from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import version as installed
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.study import Locking, Stamp
from rulerent.disk.home import expanded
from rulerent.experiments.probes.check import Paths
from rulerent.experiments.study.checks import check_cells_differ, check_design
from rulerent.experiments.study.design import MAIN
from rulerent.experiments.study.draft import Draft, read_draft
from rulerent.experiments.study.files import date_of, held, is_free
from rulerent.experiments.study.lock import (
    PENDING,
    SCORER,
    document_name,
    read_locks,
    was_cut_short,
    write_lock,
)
from rulerent.experiments.study.opening import study_folder
from rulerent.experiments.study.outlook import chances, power_warnings
from rulerent.experiments.study.preregistration import preregistration
from rulerent.experiments.study.prompts import prescribed, prompt_hashes
from rulerent.experiments.study.replies import REPLIES_FOLDER
from rulerent.experiments.study.snapshots import take_snapshot, with_rules
from rulerent.experiments.study.study_models import make_models, plan_of
from rulerent.experiments.study.version import Snapshot, Version
from rulerent.project.prose_project import ProseProject


def register_study(
    project: str | PathLike[str],
    study: str | PathLike[str],
    *,
    outside: Paths = (),
    dry_run: bool = False,
    now: datetime | None = None,
) -> Locking:
    """`study` is the folder, from `project`. `outside` may be sent to a model. No model is called."""
    folder, home = study_folder(project, study), ProseProject(project)
    with held(folder):
        draft = read_draft(folder)
        _require_fresh(folder)
        version, warnings = reviewed(home, draft, new_stamp(now), outside=outside)
        return locked(home, folder, str(study), version, warnings, dry_run=dry_run)


def new_stamp(now: datetime | None) -> Stamp:
    return Stamp(0, PENDING, date_of(now), installed("rulerent"))


def reviewed(
    project: ProseProject,
    draft: Draft,
    stamp: Stamp,
    *,
    outside: Paths = (),
    kept: Mapping[str, Snapshot] | None = None,
) -> tuple[Version, list[str]]:
    """The version that the draft would be, with warnings. `kept` are snapshots that are not taken anew."""
    design, piles, warnings = draft.design, {}, []
    allowed = [project.cwd / expanded(path) for path in outside]
    for name, wanted in design.pile.items():
        if kept:
            snapshot = kept[name]
        else:
            snapshot, notes = take_snapshot(project.root, draft, name, allowed)
            warnings += notes
        piles[name], check = with_rules(snapshot, wanted, draft.probes)
        if name == MAIN:
            check.require()
            warnings += check.warnings
    warnings += check_design(draft)
    prompts = prompt_hashes(design, draft.probes, piles)
    check_cells_differ(draft, prompts)
    version = Version(stamp, "", design, draft.probes, draft.canaries, piles, prompts, SCORER)
    return version, list(dict.fromkeys(warnings))


def locked(
    project: ProseProject, folder: Path, shown: str, version: Version, warnings: list[str], *, dry_run: bool
) -> Locking:
    plan = plan_of(version.design, make_models(project, folder, version.design), prescribed(version))
    power = chances(version)
    if not dry_run:
        version = write_lock(folder, version, preregistration(version, power, plan))
    document = None if dry_run else document_name(version.stamp.number)
    return Locking(shown, version.stamp, document, power, plan, (*warnings, *power_warnings(version, power)))


def _require_fresh(folder: Path) -> None:
    if versions := read_locks(folder):
        message = (
            f"this study was registered on {versions[0].stamp.date}, and that happens once. Record a change "
            "with `rulerent study amend --reason TEXT`."
        )
        raise InputError(message, slug="already-registered", file=str(folder))
    if not is_free(folder / REPLIES_FOLDER):
        message = (
            "there are replies already, so this would be no registration before data. Restore the study's "
            "lock, or copy study.toml to a new folder and declare the earlier run under `limitations`."
        )
        raise InputError(message, slug="replies-present", file=str(folder / REPLIES_FOLDER))
    if (folder / document_name(0)).exists() and not was_cut_short(folder, 0):
        message = "it is there without its lock, and would be overwritten. Restore the lock, or remove it."
        raise InputError(message, slug="already-registered", file=str(folder / document_name(0)))
