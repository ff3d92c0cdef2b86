"""Scores a study as it was registered, and as it was amended."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version as release_of
from os import PathLike

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.study_result import HypothesisResult, Scoring, StudyResult
from rulerent.experiments.study.design import MAIN, Hypothesis
from rulerent.experiments.study.files import held
from rulerent.experiments.study.lock import SCORER
from rulerent.experiments.study.opening import open_study, study_folder
from rulerent.experiments.study.prompts import Slot
from rulerent.experiments.study.replies import RawReply, read_replies
from rulerent.experiments.study.scoring.cells import cell_result
from rulerent.experiments.study.scoring.comparisons import compare
from rulerent.experiments.study.scoring.probes import canary_result, probe_result
from rulerent.experiments.study.scoring.provenance import provenance_of, provenance_warnings, stray_warnings
from rulerent.experiments.study.scoring.sheet import Sheet
from rulerent.experiments.study.scoring.volume import weigh_up, weighed_files
from rulerent.experiments.study.version import Study, Version


def score_study(project: str | PathLike[str], study: str | PathLike[str]) -> StudyResult:
    """It reads only the folder, and not the clock, so the same replies always give the same result."""
    folder = study_folder(project, study)
    try:
        return _result(open_study(folder))
    except InputError:
        # Files that another command is adding to look as if they had been edited.
        with held(folder):
            return _result(open_study(folder))


def _result(study: Study) -> StudyResult:
    folder = study.folder
    replies = read_replies(folder, study.current.registration)
    if not replies:
        raise MeasurementError(
            "this study has no replies, so there is nothing to score. Gather them with `rulerent study run`, "
            "or elsewhere: `--prompts OUT` writes the prompts, and `--import PATH` brings the replies in.",
            slug="no-replies",
            file=str(folder),
        )
    # A version that replies were gathered under stays in the report, so that no attempt can be buried.
    numbers = {0, study.current.stamp.number, *(raw.listed.version for raw in replies.values())}
    versions = [study.versions[number] for number in sorted(numbers)]
    scorings = tuple(_scoring(study, version, replies) for version in versions)
    warnings = *stray_warnings(folder), *_amendment_warnings(study), *_scorer_warnings(versions)
    return StudyResult(release_of("rulerent"), scorings, study.amendments, warnings)


def _scoring(study: Study, version: Version, replies: Mapping[Slot, RawReply]) -> Scoring:
    sheet, design = Sheet(version, replies), version.design
    doubts, provenance = list(sheet.doubts()), provenance_of(sheet)
    return Scoring(
        stamp=version.stamp,
        after_data=any(stamp.after_data for stamp in study.amendments[: version.stamp.number]),
        title=design.title,
        rule=design.decision.rule,
        alpha=design.decision.alpha,
        rounds=design.rounds,
        provenance=provenance,
        hypotheses=tuple(_verdict(sheet, hypothesis) for hypothesis in design.hypothesis),
        cells=tuple(cell_result(sheet, cell) for cell in design.cell),
        probes=tuple(probe_result(sheet, probe) for probe in version.probes),
        canaries=tuple(canary_result(sheet, canary) for canary in version.canaries),
        indeterminate=tuple(doubt for doubt in doubts if doubt.passed is None),
        borderline=tuple(doubt for doubt in doubts if doubt.passed is not None),
        volume=weighed_files(version.piles[MAIN].weight),
        limitations=design.limitations,
        warnings=tuple(provenance_warnings(sheet, provenance)),
    )


def _verdict(sheet: Sheet, hypothesis: Hypothesis) -> HypothesisResult:
    if hypothesis.measure != "volume-record":
        return compare(sheet, hypothesis)
    if not sheet.complete:
        named = hypothesis.name, hypothesis.claim, hypothesis.measure
        return HypothesisResult(*named, "not-resolvable", "incomplete")
    return weigh_up(hypothesis, weighed_files(sheet.version.piles[MAIN].weight))


def _amendment_warnings(study: Study) -> Iterator[str]:
    for before, after in zip(study.versions, study.versions[1:], strict=False):
        number = after.stamp.number
        if after.stamp.after_data and before.design.rounds != after.design.rounds:
            yield (
                f"Amendment {number} changed the number of rounds after data. Whoever chooses when to stop "
                "gets more false calls than the decision rule allows for."
            )


def _scorer_warnings(versions: Iterable[Version]) -> Iterator[str]:
    for version in versions:
        if version.scorer != SCORER:
            stamp = version.stamp
            yield (
                f"{f'Amendment {stamp.number}' if stamp.number else 'The registration'} locked version "
                f"{version.scorer} of the scorer, and this report is by version {SCORER}, which may split, "
                f"judge or decide otherwise. rulerent {stamp.release} gives the scoring that was locked."
            )
