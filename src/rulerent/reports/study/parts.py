"""Which parts of a study its reports show."""

from rulerent.core.study_result import Scoring, StudyResult

_MEASURES = {"pile-specific": "Pile-specific probes", "all": "All probes", "canaries": "Canaries"}


def measures(scoring: Scoring) -> dict[str, str]:
    """With their titles. The full set is left out where it is the headline over again."""
    repeats = all(cell.adherence["all"] == cell.adherence["pile-specific"] for cell in scoring.cells)
    return {
        measure: title
        for measure, title in _MEASURES.items()
        if any(cell.adherence[measure] for cell in scoring.cells) and not (measure == "all" and repeats)
    }


def limitations(result: StudyResult) -> list[str]:
    """An amendment cannot take one out of the report."""
    return list(dict.fromkeys(text for scoring in result.scorings for text in scoring.limitations))
