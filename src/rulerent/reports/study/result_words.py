"""Why each hypothesis of a study ended as it did, in sentences."""

from collections.abc import Iterator

from rulerent.core.study_result import Adherence, Comparison, HypothesisResult, Scoring
from rulerent.core.weight import FileWeight
from rulerent.reports.layout import count, percent
from rulerent.stats.scores import rounded

_MEASURED = {"pile-specific": "pile-specific probe", "all": "probe"}
_MISSED = {"lower": "a drop", "higher": "a rise"}
_LIMITS = {"ceiling": "ceiling (95% or more): choose harder", "floor": "floor (5% or less): choose easier"}
LESS_WOBBLE = (
    "More probes in a round would reduce the wobble, as would a lower temperature or steadier probes.",
    "More rounds would not: they only widen a spread. They do help the interval rule.",
)


def verdict_words(result: HypothesisResult, scoring: Scoring) -> str:
    if result.reason in ("within-noise", "ceiling", "floor"):
        return f"not resolvable at n={scoring.rounds}"
    return result.verdict.replace("-", " ")


def why(result: HypothesisResult, scoring: Scoring) -> list[str]:
    if result.reason == "incomplete":
        return ["The study is incomplete."]
    if result.comparison is None:
        return list(_volume(result))
    if result.comparison.at_fault:
        return [_fault(result, result.comparison, scoring)]
    return list(_compared(result, result.comparison, scoring))


def figure(value: float) -> str:
    return f"{rounded(value, 1):g}"


def mean_words(adherence: Adherence | None) -> str:
    if adherence is None:
        return "not applicable"
    if adherence.withheld == "indeterminate":
        return "too few scored"
    return adherence.withheld or percent(adherence.mean)


def _signed(value: float) -> str:
    return f"{rounded(value, 1):+g}" if value else "0"


def _items(result: HypothesisResult, number: int) -> str:
    if result.measure == "canaries":
        return f"{number} {'canary' if number == 1 else 'canaries'}"
    return count(number, _MEASURED[result.measure])


def _fault(result: HypothesisResult, comparison: Comparison, scoring: Scoring) -> str:
    cells = {cell.name: cell.adherence[result.measure] for cell in scoring.cells}
    found = {name: each for name in comparison.at_fault if (each := cells[name])}
    if result.reason == "wobble":
        spreads = [
            f"{name} ({figure(each.spread)} points)" if each.spread else name for name, each in found.items()
        ]
        return f"Wobble: the rounds spread over more than 20 points in {', '.join(spreads)}."
    shares = ", ".join(f"{name} ({each.indeterminate} of {each.answers})" for name, each in found.items())
    return f"Too many answers are INDETERMINATE, in all or in one round, in {shares}."


def _compared(result: HypothesisResult, comparison: Comparison, scoring: Scoring) -> Iterator[str]:
    items = _items(result, comparison.items)
    predicted = "a difference" if comparison.predicts == "different" else comparison.predicts
    measured = f"{comparison.cell} against {comparison.against}: {_signed(comparison.difference or 0)} points"
    if comparison.noise is not None:
        measured += f", with a largest spread of {figure(comparison.noise)}"
    elif comparison.interval:
        measured += f", interval {_signed(comparison.interval[0])} to {_signed(comparison.interval[1])}"
    yield f"{measured}, on {items}. Predicted: {predicted}."
    if result.reason in _LIMITS:
        noun = "canaries" if result.measure == "canaries" else "probes"
        yield f"Both cells are at the {_LIMITS[result.reason]} {noun}."
    if result.reason == "canary-words":
        yield "The difference rests on answers that pass without their canary sentences: see the borderlines."
    elif result.reason == "indeterminate":
        yield "The INDETERMINATE answers could account for the difference: see their list."
    elif result.reason and comparison.could_miss is not None:
        missed = _MISSED.get(comparison.predicts, "a difference")
        yield f"The study could have missed {missed} of up to {figure(comparison.could_miss)} points."
    elif result.reason:
        yield "The difference does not exceed the spread. That does not show that there is none."
    if comparison.interval and not comparison.general:
        yield f"This speaks only for the {items} that the study has, and not for others like them."


def _volume(result: HypothesisResult) -> Iterator[str]:
    yield from map(_weighs, result.files)
    if result.verdict == "supported":
        yield "In this pile, each large file weighs within a factor of two of what its lines suggest."
    elif result.reason == "small-files":
        yield "No file has 100 lines, so none is near enough to the limit to test it."
    elif result.reason == "uneven-files":
        yield "Lines misjudge this weight, yet no file under 200 lines weighs over twice a usual one."


def _weighs(file: FileWeight) -> str:
    size = f"{count(file.file_lines, 'line')} and {file.size.chars:,} characters"
    return f"{file.path} has {size}: {file.size.usual_files:.2f} times a usual 200-line file."
