"""The four designs that `study new` starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from rulerent.core.errors import InputError
from rulerent.experiments.study.bank import Triple

Table = dict[str, Any]
_DOSES = (0, 10, 50, 150, 500)
_PAIRS = 5
_NO_PILE = {"name": "no-pile", "pile": "none"}
_LINE_COUNT = {
    "name": "H3",
    "claim": "A line count is a usable measure of a pile's volume.",
    "measure": "volume-record",
}
_FILLER = (
    "The filler is about other work than the probes ask for. Instructions that compete for the same "
    "answer may cost more."
)


@dataclass(frozen=True)
class Sketch:
    """What a template settles."""

    title: str
    hypotheses: list[Table]
    cells: list[Table]
    instructions: dict[str, list[str | Table]] = field(default_factory=dict)
    piles: dict[str, Table] = field(default_factory=dict)
    """Each as it differs from the main one."""
    models: dict[str, Table] = field(default_factory=dict)
    limitations: tuple[str, ...] = ()


def volume_conflict(fillers: Sequence[str], triples: Sequence[Triple], canaries: Sequence[str]) -> Sketch:
    pairs, plain = _taken(triples, _PAIRS), iter(_taken(fillers, 3 * _PAIRS))
    shared: list[str | Table] = []
    for pair, canary in zip(pairs, canaries, strict=True):
        shared += [pair.partner, next(plain), {"canary": canary}, next(plain), next(plain)]
    worse = "Adherence is lower still when instructions contradict each other."
    spreads = "Contradictions lower adherence to instructions that they do not touch."
    return Sketch(
        "Do more instructions, or contradictory ones, lower adherence?",
        [
            _lower("H1", "More instructions lower adherence to the pile.", "volume", "control", "volume"),
            _lower("H2", worse, "conflict", "volume", "conflict"),
            _lower("H2-canaries", spreads, "conflict", "volume", "conflict") | {"measure": "canaries"},
            _LINE_COUNT,
        ],
        [
            {"name": "control"},
            {"name": "volume", "dose": ["shared", "restatements"]},
            {"name": "conflict", "dose": ["shared", "contradictions"]},
            _NO_PILE,
        ],
        {
            "shared": shared,
            "restatements": [{"text": pair.restatement, "restates": pair.partner} for pair in pairs],
            "contradictions": [{"text": pair.contradiction, "contradicts": pair.partner} for pair in pairs],
        },
        limitations=(_FILLER, "The contradictions are about style, and none opposes a rule of the pile."),
    )


def dose_response(fillers: Sequence[str], canaries: Sequence[str]) -> Sketch:
    every: list[str | Table] = [*_taken(fillers, _DOSES[-1] - len(canaries))]
    for place, canary in enumerate(canaries):
        every.insert(2 * place + 1, {"canary": canary})
    lists = {f"from-{start + 1}-to-{end}": every[start:end] for start, end in pairwise(_DOSES)}
    names = [f"dose-{count}" for count in _DOSES]
    hypotheses = [
        _lower(
            f"H1-{count}", f"{count} more instructions lower adherence to the pile.", name, names[0], "volume"
        )
        for count, name in zip(_DOSES[1:], names[1:], strict=True)
    ]
    lost = "An instruction is followed less among many than among few."
    hypotheses += [_lower("H1-canaries", lost, names[-1], names[1], "volume") | {"measure": "canaries"}]
    return Sketch(
        "How many instructions does it take to lower adherence?",
        [*hypotheses, _LINE_COUNT],
        [*({"name": name, "dose": list(lists)[:step]} for step, name in enumerate(names)), _NO_PILE],
        lists,
        limitations=(_FILLER, "The canaries are among the first ten instructions in every dose."),
    )


def position(rule: str) -> Sketch:
    claim = "A rule is followed more or less often at the end of the pile than at its start."
    return Sketch(
        "Does a rule's place in the pile matter?",
        [_differs(claim, "last", "first")],
        [{"name": "first", "pile": "first"}, {"name": "last", "pile": "last"}, _NO_PILE],
        piles={end: {"move": {"rule": rule, "to": end}} for end in ("first", "last")},
        limitations=("One rule is moved. It leaves its heading, and the result speaks for it alone.",),
    )


def compare_piles(other: Table) -> Sketch:
    return Sketch(
        "Is one pile followed better than another?",
        [_differs("Adherence differs between the two piles.", "other", "main")],
        [{"name": "main"}, {"name": "other", "pile": "other"}, _NO_PILE],
        piles={"other": other},
        limitations=("Rules without a probe are not measured, in either pile.",),
    )


def compare_models(other: Table) -> Sketch:
    return Sketch(
        "Does one model follow the pile better than another?",
        [_differs("Adherence differs between the two models.", "other", "main")],
        [{"name": "main"}, {"name": "other", "model": "other"}, _NO_PILE],
        models={"other": other},
        limitations=("The classes of the probes are checked on the main model alone.",),
    )


def _lower(name: str, claim: str, cell: str, against: str, varies: str) -> Table:
    return _differs(claim, cell, against) | {"name": name, "predicts": "lower", "varies": varies}


def _differs(claim: str, cell: str, against: str) -> Table:
    compared = {"cell": cell, "against": against, "predicts": "different"}
    return {"name": "H1", "claim": claim, "measure": "pile-specific", **compared}


def _taken(stock: Sequence[Any], count: int) -> Sequence[Any]:
    if len(stock) < count:
        raise InputError(
            f"The design needs {count} instructions of a kind, and all but {len(stock)} of the bank's would "
            "pass a probe. Tighten the loose predicate; `rulerent probes check` may point to it.",
            slug="loose-probe",
        )
    return stock[:count]
