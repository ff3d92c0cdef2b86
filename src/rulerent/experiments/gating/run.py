"""Checks a project against its lock, or records one."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.gate import Breach, GateResult
from rulerent.core.lock import LOCK_NAME, Lock
from rulerent.core.receipt import Receipt
from rulerent.corpus.redaction import redact
from rulerent.disk.inside import require_inside
from rulerent.experiments.edits import EditWatch
from rulerent.experiments.gating.case_checks import case_breaches
from rulerent.experiments.gating.checkout import Checkout, open_checkout
from rulerent.experiments.gating.committed_state import require_own_state
from rulerent.experiments.gating.notes import notes_on, stray_warnings
from rulerent.experiments.gating.rule_checks import rule_breaches, with_keep
from rulerent.experiments.gating.scan_checks import scan_breaches
from rulerent.experiments.gating.survey import Survey, take_survey
from rulerent.experiments.progress import Progress
from rulerent.project.config import config_file
from rulerent.project.keep import Keep
from rulerent.project.root import CONFIG_NAME, find_root
from rulerent.store.lock import LockFile
from rulerent.store.receipts import read_receipts

_EMPTY = Lock(False, (), (), (), (), (), ())


def gate(
    project: str | PathLike[str] = ".",
    *,
    record: bool = False,
    loosen: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> GateResult:
    """With `record`, writes the lock if the gate passes. `loosen` accepts all but a failed measurement."""
    if loosen and not record:
        raise InputError("--loosen has no effect without --record. Add that, or leave it out.", slug="usage")
    watch, root = EditWatch(), find_root(Path(project))
    require_inside(root, CONFIG_NAME, CONFIG_NAME)
    file = LockFile(root)
    recorded = _read(file, root, record=record, loosen=loosen)
    config, keep = config_file(root), Keep(root)
    # What this machine alone has measured must not sway a check.
    local = _own_receipts(root) if record and config and "prose" in config.data else []
    with open_checkout(root) as checkout:
        survey = take_survey(checkout, recorded or _EMPTY, local, jobs, progress)
    survey.rules = [with_keep(seen, keep) for seen in survey.rules]
    watch.refuse(root, survey.files)
    found = [_cleaned(breach, checkout) for breach in _breaches(survey, recorded or _EMPTY, file, keep)]
    accepts = loosen or recorded is None
    breaches = tuple(breach for breach in found if not (accepts and breach.can_loosen))
    today = survey.as_lock()
    # A lock may be without `kept`, and that alone is no reason to change a committed file.
    if recorded == replace(today, rules=tuple(replace(rule, kept=None) for rule in today.rules)):
        today = recorded
    writes = record and not breaches and today != recorded
    if writes:
        file.write(today)
    warnings = (redact(checkout.restored(one)) for one in (*survey.warnings, *stray_warnings(survey, keep)))
    return GateResult(
        breaches,
        loosened=tuple(found) if writes and recorded else (),
        today=today,
        recorded=recorded,
        recording=record,
        written=writes,
        notes=tuple(notes_on(survey, recorded or _EMPTY)),
        warnings=tuple(dict.fromkeys(warnings)),
        prefix=checkout.prefix,
    )


def _read(file: LockFile, root: Path, *, record: bool, loosen: bool) -> Lock | None:
    try:
        lock = file.read()
    except InputError as error:
        if loosen and error.slug != "newer-lock":
            return None
        raise
    if lock is None and not record:
        message = (
            f"There is no {LOCK_NAME} in {root}, so there is nothing to hold the project to. "
            "Write one with `rulerent gate --record`, and commit it."
        )
        raise InputError(message, slug="no-lock")
    return lock


def _own_receipts(root: Path) -> list[Receipt]:
    require_own_state(root)
    return list(read_receipts(root).values())


def _breaches(survey: Survey, lock: Lock, file: LockFile, keep: Keep) -> list[Breach]:
    breaches = [
        *rule_breaches(survey.rules, lock.rules, keep),
        *case_breaches(survey.baselines, lock, file),
        *scan_breaches(survey.look, lock),
    ]
    if lock.prose and not survey.has_prose:
        problem = f"{CONFIG_NAME} no longer has this table, so the prose rules are not checked."
        breaches.append(Breach("prose-gone", "[prose]", LOCK_NAME, 1, problem, "Put it back."))
    return breaches


def _cleaned(breach: Breach, checkout: Checkout) -> Breach:
    """A message may quote an entry, or what a hook printed."""
    problem, remedy = (redact(checkout.restored(text)) for text in (breach.problem, breach.remedy))
    return replace(breach, problem=problem, remedy=remedy)
