"""How the verdicts of a study will be reached, in the words of its pre-registration."""

from collections.abc import Iterator

from rulerent.experiments.study.design import Hypothesis
from rulerent.experiments.study.version import Version
from rulerent.stats.contrast import FEWEST_PROBES
from rulerent.stats.grid import MOST_UNSCORED

_MEASURES = {
    "pile-specific": "Adherence on the pile-specific probes",
    "all": "Adherence on all probes",
    "canaries": "Adherence to the canaries",
}
_DIRECTIONS = {"lower": "lower than", "higher": "higher than", "different": "different from"}


def claim_test(hypothesis: Hypothesis) -> str:
    if hypothesis.predicts is None:
        return (
            "From the volume record: contradicted if a file of under 200 lines weighs over twice as much as "
            "a usual 200-line file. Support needs a file of 100 lines or more, and no large one whose lines "
            "misstate its weight."
        )
    direction = _DIRECTIONS[hypothesis.predicts]
    checked = f" The cells differ only in {hypothesis.varies}." if hypothesis.varies else ""
    measured = f"{_MEASURES[hypothesis.measure]} in `{hypothesis.cell}`"
    return f"{measured} is {direction} that in `{hypothesis.against}`.{checked}"


def decision_blocks(version: Version) -> Iterator[str]:
    design = version.design
    yield "## Decision rule"
    if design.decision.rule == "spread":
        yield (
            "`spread`. A cell whose rounds spread over more than 20 points is reported as wobble, and never "
            "as a mean. A difference is called only if no cell that is compared on that measure wobbles, "
            "and it exceeds their largest spread, also among the answers that are scored in both cells."
        )
    else:
        yield (
            "`interval`. Two cells are paired by round and probe, with clustered errors. A difference is "
            f"called only if its interval excludes zero. Alpha is {design.decision.alpha:g}, shared equally "
            f"among all the comparisons ({len(design.contrasts)}). With fewer than {FEWEST_PROBES} probes, "
            "an interval speaks for those probes alone."
        )
    yield (
        "A hypothesis is **supported** if a difference is called as predicted, and **contradicted** if one "
        "is called the other way. Otherwise it is **not resolvable**, which does not show that there is no "
        "difference. It is also not resolvable if:"
    )
    bars = [
        "a call has no reply",
        f"over {float(MOST_UNSCORED):.0%} of a compared cell's answers are INDETERMINATE",
        *["half of one of its rounds is INDETERMINATE"] * (design.decision.rule == "spread"),
        "the INDETERMINATE answers, all counted against the difference, would leave none of it",
        *["the call rests on answers that fail only with their canary sentences"] * bool(version.canaries),
    ]
    yield ";\n".join(f"- {bar}" for bar in bars) + "."
    yield f"Replies are split, judged and decided by version {version.scorer} of rulerent's scorer."
