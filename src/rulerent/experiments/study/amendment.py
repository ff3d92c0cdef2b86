"""`study amend`: the one way to change a registered study."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import product
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.study import Difference, Locking
from rulerent.experiments.probes.check import Paths
from rulerent.experiments.study.changes import differences
from rulerent.experiments.study.draft import read_draft
from rulerent.experiments.study.files import hash_of, held
from rulerent.experiments.study.opening import design_changes, locked_study, prompt_changes, study_folder
from rulerent.experiments.study.prompts import Slot, prescribed
from rulerent.experiments.study.registration import locked, new_stamp, reviewed
from rulerent.experiments.study.replies import gathered_slots
from rulerent.experiments.study.study_models import stored_replies, tally_key
from rulerent.experiments.study.version import Snapshot, Study
from rulerent.project.prose_project import ProseProject
from rulerent.project.root import find_root
from rulerent.store.replies import ReplyStore


def amend_study(
    project: str | PathLike[str],
    study: str | PathLike[str],
    reason: str,
    *,
    new_snapshot: bool = False,
    outside: Paths = (),
    dry_run: bool = False,
    now: datetime | None = None,
) -> Locking:
    """Locks study.toml as it now stands, as the next version. Every earlier one stays."""
    if not reason.strip():
        raise InputError("The reason is blank, so the record would not say why. Give one.", slug="usage")
    folder, home = study_folder(project, study), ProseProject(project)
    with held(folder):
        draft, earlier = read_draft(folder), locked_study(folder)
        last = earlier.current
        # All or none: piles that were taken on different days would differ in more than the design says.
        is_kept = not new_snapshot and all(
            last.design.pile.get(name) == pile for name, pile in draft.design.pile.items()
        )
        version, warnings = reviewed(
            home, draft, new_stamp(now), outside=outside, kept=last.piles if is_kept else None
        )
        changes = (
            *design_changes(last, draft.design),
            *_pile_changes(last.piles, version.piles),
            *prompt_changes(last),
            *differences(last.scorer, version.scorer, "(rulerent's scorer)"),
        )
        if not changes:
            raise InputError(
                "The study is as it was locked, so there is nothing to record. Edit study.toml first, or "
                "give --new-snapshot to take a changed pile from the project.",
                slug="nothing-to-amend",
            )
        known = _known_replies(home, earlier)
        stamp = replace(
            version.stamp,
            number=last.stamp.number + 1,
            previous=last.stamp.hash,
            reason=reason.strip(),
            changes=changes,
            replies_before=max(len(known), last.stamp.replies_before, *_tallies(home, earlier)),
            adds_rounds=draft.design.rounds > last.design.rounds,
        )
        version = replace(version, stamp=stamp, registration=last.registration)
        kept = len(known.intersection(call.slot for call in prescribed(version)))
        done = locked(home, folder, str(study), version, warnings, dry_run=dry_run)
    return replace(done, replies_kept=kept, plan=replace(done.plan, stored=kept))


def _pile_changes(before: Mapping[str, Snapshot], after: Mapping[str, Snapshot]) -> Iterator[Difference]:
    for name in (name for name in after if name in before):
        old, new = (
            [
                {"name": file.path, "hash": hash_of([file.source, file.text])[:12]}
                for file in piles[name].files
            ]
            for piles in (before, after)
        )
        yield from differences(old, new, f"snapshot.{name}")


def _known_replies(project: ProseProject, study: Study) -> set[Slot]:
    """The store remembers what was deleted from the folder, or never written to it."""
    known = gathered_slots(study.folder, study.current.registration)
    for version, root in product(study.versions, _roots(project, study)):
        calls = [call for call in prescribed(version) if call.slot not in known]
        known |= {call.slot for call, _ in stored_replies(project, root, study.folder, version, calls)}
    return known


def _tallies(project: ProseProject, study: Study) -> Iterator[int]:
    """These still count the replies of a model that has changed since, which no request would find."""
    for root in _roots(project, study):
        with closing(ReplyStore(root)) as store:
            yield store.choice(tally_key(study.current), int) or 0


def _roots(project: ProseProject, study: Study) -> set[Path]:
    return {project.root, find_root(study.folder)}
