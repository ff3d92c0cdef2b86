"""What a design could find, by simulation through its own decision rule."""

from rulerent.core.study import Chance
from rulerent.experiments.study.version import Version
from rulerent.stats.decision import Criterion
from rulerent.stats.power import Shape, power_table

_USUAL_RATE, _LARGE_DROP = 0.8, 0.4
_FAIR_CHANCE = 0.5


def chances(version: Version) -> tuple[Chance, ...]:
    """For one contrast on the pile-specific probes."""
    design = version.design
    criterion = Criterion(
        design.decision.rule, design.decision.alpha, len(design.contrasts), design.ask == "together"
    )
    compared = {name for each in design.contrasts for name in (each.cell, each.against)}
    headline = sum(probe.declared_class == "pile-specific" for probe in version.probes)
    return tuple(
        Chance(
            row.rate, row.drop, row.decidable, row.found if row.drop else row.found + row.reversed, row.runs
        )
        for row in power_table(criterion, Shape(design.rounds, headline, len(compared)))
    )


def power_warnings(version: Version, table: tuple[Chance, ...]) -> list[str]:
    called = next(row.called for row in table if (row.rate, row.drop) == (_USUAL_RATE, _LARGE_DROP))
    if called >= _FAIR_CHANCE:
        return []
    is_spread = version.design.decision.rule == "spread"
    remedy = (
        'Choose rule = "interval" with more rounds' if is_spread else "Add rounds or pile-specific probes"
    )
    return [
        f"This design could hardly find anything: a fall from 80% to 40% is called in {called:.0%} of "
        f"simulated studies. {remedy}, before the first run."
    ]
