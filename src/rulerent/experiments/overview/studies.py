"""The project's studies, scored from their stored replies."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading.tree import tree_of
from rulerent.core.errors import RulerentError
from rulerent.core.overview import StudyEntry
from rulerent.core.study import Stamp
from rulerent.core.study_result import Doubt, Scoring, StudyResult
from rulerent.experiments.overview.bounds import Bounds
from rulerent.experiments.overview.veil import Veil

_MARK = "study.toml"


def studies(launch: Launch, bounds: Bounds, veil: Veil) -> Iterator[StudyEntry]:
    tree = tree_of(launch)
    for folder in sorted(tree.top / key for key in tree.folders_with(_MARK)):
        if folder.is_relative_to(launch.root) and bounds.admits(folder / _MARK):
            yield _scored(folder, launch.shown(folder), veil)


def _scored(folder: Path, shown: str, veil: Veil) -> StudyEntry:
    from rulerent.experiments.study.scoring import score_study

    try:
        result = score_study(folder.parent, folder.name)
    except (RulerentError, OSError) as error:
        return StudyEntry(shown, None, veil.message(str(error).removeprefix(f"{folder}: ")))
    return StudyEntry(shown, veil.record(_trimmed(result)))


def _trimmed(result: StudyResult) -> StudyResult:
    scorings = tuple(map(_scoring, result.scorings))
    return replace(result, scorings=scorings, amendments=tuple(map(_stamp, result.amendments)))


def _scoring(scoring: Scoring) -> Scoring:
    """Replies and rules stay in the study's folder: its pile need not be today's, nor the project's alone."""
    return replace(
        scoring,
        stamp=_stamp(scoring.stamp),
        probes=tuple(replace(probe, places=()) for probe in scoring.probes),
        indeterminate=tuple(map(_doubt, scoring.indeterminate)),
        borderline=tuple(map(_doubt, scoring.borderline)),
        volume=(),
    )


def _doubt(doubt: Doubt) -> Doubt:
    return replace(doubt, text="")


def _stamp(stamp: Stamp) -> Stamp:
    """A whole hash would be masked as a secret."""
    return replace(stamp, hash=stamp.hash[:12])
