"""Shows that the engine reads the copy's rules, and not the original or its own, and scans each case."""

from collections.abc import Collection, Sequence

from rulerent.core.case import Case, Label
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Outcome, Scored, Unscored
from rulerent.experiments.scanner.runs import Runs
from rulerent.policies.policy import READ_MARK, Variant
from rulerent.policies.scanner.engine import RUN_FAILED
from rulerent.policies.scanner.names import ends_in
from rulerent.policies.scanner.presets import PRESETS, canary_id

_PROBE = Case("rulerent-probe", {"text": "probe\n"}, Label.PASS, "rulerent.toml", 1)
_SKIPPED = Unscored("indeterminate", "the engine skips this file, even for a rule that reports every file")


def check_instrument(runs: Runs) -> None:
    """A preset's files give way to a rule that must be reported. Other files are spoiled, which must show."""
    rules = runs.trials.rules
    paths = [file.path for file in rules.files]
    preset = PRESETS.get(rules.config.preset or "")
    if preset is None:
        _require(runs, [] if _spoiling_shows(runs, paths) else paths)
    elif preset.reads_one_file:
        _check_first_file(runs, paths[0])
        _require(runs, [path for path in paths[1:] if not _is_extended(runs, path)])
    else:
        [probed] = _spoiled(runs, paths, [_PROBE])
        _require(runs, [path for path in paths if not _reports(probed, path)])


def check_other_files(runs: Runs, shown: Collection[str]) -> None:
    """Without a preset, the files were spoiled together. `shown` are those in which a removal has shown."""
    rules = runs.trials.rules
    if rules.config.preset is None and len(rules.files) > 1:
        doubted = [file.path for file in rules.files if file.rules and file.path not in shown]
        shows = runs.trials.each(
            "checking that the copy is read", lambda at: _spoiling_shows(runs, [at]), doubted
        )
        _require(runs, [path for path, is_read in zip(doubted, shows, strict=True) if not is_read])


def _spoiled(runs: Runs, paths: Sequence[str], cases: Sequence[Case]) -> list[Outcome]:
    return runs.trials.run_batch(cases, Variant(sabotaged=frozenset(paths)))


def _reports(outcome: Outcome, path: str) -> bool:
    return isinstance(outcome, Scored) and any(ends_in(mark, canary_id(path)) for mark in outcome.marks)


def _is_extended(runs: Runs, path: str) -> bool:
    """A config that amends a rule of this file, or targets it, is refused once that rule is gone."""
    [probed] = _spoiled(runs, [path], [_PROBE])
    is_refused = isinstance(probed, Unscored) and probed.detail.startswith(RUN_FAILED)
    return is_refused or _reports(probed, path)


def _check_first_file(runs: Runs, path: str) -> None:
    """gitleaks does not say which files it passes over, such as those that start like a PDF."""
    cases = runs.cases
    *outcomes, probed = _spoiled(runs, [path], [*cases, _PROBE])
    _require(runs, [] if _reports(probed, path) else [path])
    for case, outcome in zip(cases, outcomes, strict=True):
        if not _reports(outcome, path) and not runs.flags(case):
            runs.control.leave_out(case, _SKIPPED)


def _spoiling_shows(runs: Runs, paths: Sequence[str]) -> bool:
    """Rules that no case touches are spoiled without effect. Then opening their file is proof too."""
    cases = runs.cases
    return any(
        runs.control.moved(case, outcome) or (isinstance(outcome, Scored) and READ_MARK in outcome.marks)
        for case, outcome in zip(cases, _spoiled(runs, paths, cases), strict=True)
    )


def _require(runs: Runs, unread: Sequence[str]) -> None:
    if unread:
        raise MeasurementError(
            f"Policy {runs.trials.name!r} shows no sign of it when {', '.join(unread[:5])} is replaced in "
            "the copy, so its engine reads the original or rules of its own, and nothing was measured. Name "
            "the file by its path from the project's root. If the engine is not meant to read it, take it "
            "out of `files`.",
            slug="copy-not-read",
        )
