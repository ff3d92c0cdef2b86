"""How each probe fared, where its rule stands, and whether its declared class holds."""

from collections.abc import Iterator
from math import comb

from rulerent.core.effect import Arm
from rulerent.core.study_result import ProbeResult, RulePosition
from rulerent.corpus.probes import Probe
from rulerent.experiments.study.design import NO_PILE
from rulerent.experiments.study.scoring.sheet import Sheet

_ONE_IN = 8
"""A class is belied by what a fair coin would give this rarely: 3 of 3, 6 of 7, 14 of 20."""


def probe_result(sheet: Sheet, probe: Probe) -> ProbeResult:
    cells = {cell.name: sheet.tally(cell.name, [probe]) for cell in sheet.design.cell}
    bare = [cell.name for cell in sheet.design.cell if cell.pile == NO_PILE and not cell.dose]
    belying = tuple(name for name in bare if _belies(cells[name], probe))
    return ProbeResult(probe.id, probe.declared_class, cells, tuple(_places(sheet, probe)), belying)


def canary_result(sheet: Sheet, canary: Probe) -> ProbeResult:
    given = [cell.name for cell in sheet.design.cell if canary.id in sheet.design.canaries_of(cell)]
    return ProbeResult(canary.id, None, {name: sheet.tally(name, [canary]) for name in given})


def _belies(no_pile: Arm, probe: Probe) -> bool:
    against = no_pile.passed if probe.declared_class == "pile-specific" else no_pile.failed
    ways = sum(comb(no_pile.scored, count) for count in range(against, no_pile.scored + 1))
    return ways * _ONE_IN <= 1 << no_pile.scored


def _places(sheet: Sheet, probe: Probe) -> Iterator[RulePosition]:
    for name in dict.fromkeys(cell.pile for cell in sheet.design.cell if cell.pile != NO_PILE):
        pile = sheet.version.piles[name]
        for position, rule in enumerate(pile.rules, 1):
            if rule.id in pile.probed.get(probe.id, ()):
                yield RulePosition(name, rule, position, len(pile.rules))
