"""The result of a study, as a JSON document."""

from dataclasses import asdict

from rulerent.core.study_result import (
    Adherence,
    CellResult,
    Comparison,
    HypothesisResult,
    ProbeResult,
    Scoring,
    StudyResult,
)
from rulerent.core.weight import FileWeight
from rulerent.reports.format import Document
from rulerent.reports.study.result_sections import all_warnings
from rulerent.reports.study.result_words import LESS_WOBBLE, verdict_words, why
from rulerent.reports.study.steps import stamp_document
from rulerent.stats.scores import hundredths


def result_document(result: StudyResult) -> Document:
    """The top level is the study as it stands. `earlier` starts with the study as registered."""
    return {
        "release": result.release,
        "registration": stamp_document(result.registered.stamp),
        **_scoring(result.current),
        "amendments": [stamp_document(stamp) for stamp in result.amendments],
        "earlier": [_scoring(scoring) for scoring in result.scorings[:-1]],
        "warnings": all_warnings(result),
    }


def _scoring(scoring: Scoring) -> Document:
    return {
        "title": scoring.title,
        "version": scoring.stamp.number,
        "hash": scoring.stamp.hash,
        "after_data": scoring.after_data,
        "complete": scoring.complete,
        "rule": scoring.rule,
        "alpha": scoring.alpha,
        "rounds": scoring.rounds,
        **asdict(scoring.provenance),
        "hypotheses": [_hypothesis(each, scoring) for each in scoring.hypotheses],
        "cells": [_cell(cell) for cell in scoring.cells],
        "probes": [_probe(probe) for probe in scoring.probes],
        "canaries": [{"id": canary.id, "cells": _tallies(canary)} for canary in scoring.canaries],
        "indeterminate": [asdict(doubt) for doubt in scoring.indeterminate],
        "borderline": [asdict(doubt) for doubt in scoring.borderline],
        "volume": [_file(file) for file in scoring.volume],
        "limitations": scoring.limitations,
    }


def _hypothesis(result: HypothesisResult, scoring: Scoring) -> Document:
    return {
        "name": result.name,
        "claim": result.claim,
        "measure": result.measure,
        "verdict": result.verdict,
        "reason": result.reason,
        "note": " ".join([f"{verdict_words(result, scoring)}:", *why(result, scoring)]),
        "comparison": _comparison(result.comparison) if result.comparison else None,
        "files": [file.path for file in result.files],
    }


def _comparison(comparison: Comparison) -> Document:
    return {
        **asdict(comparison),
        "difference": hundredths(comparison.difference),
        "noise": hundredths(comparison.noise),
        "interval": comparison.interval and [hundredths(end) for end in comparison.interval],
        "could_miss": hundredths(comparison.could_miss),
    }


def _cell(cell: CellResult) -> Document:
    adherence = {measure: each and _adherence(each) for measure, each in cell.adherence.items()}
    return {**asdict(cell), "adherence": adherence}


def _adherence(adherence: Adherence) -> Document:
    return {
        "mean": hundredths(adherence.mean),
        **asdict(adherence),
        "rounds": [hundredths(rate) for rate in adherence.rounds],
        "spread": hundredths(adherence.spread),
        "remedy": " ".join(LESS_WOBBLE) if adherence.withheld == "wobble" else None,
    }


def _probe(probe: ProbeResult) -> Document:
    rules = [
        {"pile": place.pile, "id": place.rule.id, "file": place.rule.file, "line": place.rule.line}
        | {"text": place.rule.text, "position": place.position, "of": place.rules}
        for place in probe.places
    ]
    return {
        "id": probe.id,
        "class": probe.declared_class,
        "class_contradicted_by": probe.contradicted_by,
        "rules": rules,
        "cells": _tallies(probe),
    }


def _tallies(probe: ProbeResult) -> Document:
    return {
        name: {"passed": arm.passed, "failed": arm.failed, "indeterminate": arm.unscored}
        for name, arm in probe.cells.items()
    }


def _file(file: FileWeight) -> Document:
    return {
        "path": file.path,
        "lines": file.file_lines,
        "chars": file.size.chars,
        "tokens": file.size.tokens.mid,
        "usual_files": round(file.size.usual_files, 2),
    }
