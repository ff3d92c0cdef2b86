"""The cuts that the receipts of the prose rules allow."""

from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.counting import count
from rulerent.core.pile import PileFile
from rulerent.core.pruning import INCLUDABLE, Ground, Removal
from rulerent.core.receipt import Receipt, Standing
from rulerent.core.verdict import Verdict
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.cut import Cut, ProseFile
from rulerent.project.prose_pile import ProsePile
from rulerent.syntax.prose import ProseRule

_FEWEST_PROBES = 3


class ProseCuts:
    def __init__(self, pile: ProsePile, standings: Sequence[Standing], choice: Choice) -> None:
        self._pile, self._standings, self._choice = pile, standings, choice
        self._files = {file.real: ProseFile(file.real.read_bytes()) for file in pile.files}

    def protect(self) -> None:
        for standing in self._standings:
            file, rule = self._pile.places[standing.id]
            receipt = None if standing.is_expired else standing.receipt
            self._choice.protect(file.real, rule.span, None, (standing.id, standing.text), receipt)

    def propose(self) -> None:
        """Items come before their lead-in, and a redundant rule after all that could take its partners."""
        found = [(one, one.receipt, ground) for one in self._standings if (ground := _ground(one.receipt))]
        found.reverse()
        for standing, receipt, ground in sorted(found, key=lambda entry: entry[2] == "redundant"):
            assert receipt
            file, rule = self._pile.places[standing.id]
            place = standing.file, standing.line, standing.end_line
            removal = Removal(
                standing.id, None, *place, standing.text, ground, self._evidence(standing, receipt)
            )
            cut = Cut(removal, file.real, self._files[file.real], rule)
            if ground == "redundant" and receipt.partners and not self._staying(receipt):
                continue
            if ground == "redundant":
                places = (self._pile.places[name] for name in self._staying(receipt))
                cut.stand_ins = [(where.real, partner.span) for where, partner in places]
            self._choice.propose(cut, _doubt(standing, receipt) or self._entanglement(cut, standing))

    def review(self) -> None:
        """A lead-in that is left without its list would lead in to whatever follows."""
        for standing in self._standings:
            file, rule = self._pile.places[standing.id]
            cut = self._cut_of(file, rule)
            if cut and cut.removal.ground == "redundant" and standing.receipt:
                cut.removal = replace(cut.removal, evidence=self._evidence(standing, standing.receipt))
            items = [self._cut_of(file, item) for item in self._items(file, rule)]
            if items and (first := items[0]) and all(items):
                if cut:
                    first.needs.append(cut)
                else:
                    self._choice.withdraw(first, f"its lead-in {standing.id} would be left without a list")

    def _cut_of(self, file: PileFile, rule: ProseRule) -> Cut | None:
        return next((cut for cut in self._choice.cuts if cut.overlaps(file.real, rule.span)), None)

    def _items(self, file: PileFile, lead_in: ProseRule) -> list[ProseRule]:
        others = (item for other, item in self._pile.places.values() if other is file and item is not lead_in)
        return [item for item in others if lead_in.line <= (item.lead_in or 0) <= lead_in.end_line]

    def _staying(self, receipt: Receipt) -> list[str]:
        places = {name: self._pile.places[name] for name in receipt.partners if name in self._pile.places}
        return [
            name
            for name, (file, rule) in places.items()
            if not file.outside and not self._choice.is_going(file.real, rule.span, "redundant")
        ]

    def _entanglement(self, cut: Cut, standing: Standing) -> str | None:
        """What else would go or change its meaning, though nothing was measured of it."""
        file, rule = self._pile.places[standing.id]
        if any(rule.line <= found.line <= rule.end_line and found.found for found in file.imports):
            return "it imports a file, which would go with it"
        for item in self._items(file, rule):
            if not self._choice.is_going(file.real, item.span, cut.removal.ground):
                return "it leads in to a list that stays"
            cut.needs += filter(None, [self._cut_of(file, item)])
        return None

    def _evidence(self, standing: Standing, receipt: Receipt) -> str:
        sampling = receipt.sampling
        assert sampling
        arms = {
            "with it": sampling.with_rule,
            "without": sampling.without_rule,
            "with no pile": sampling.no_pile,
        }
        passes = ", ".join(f"{arm.passed}/{arm.scored} {name}" for name, arm in arms.items() if arm.scored)
        low, high = sampling.interval or (-100, 100)
        parts = [
            f"on {sampling.model}, {count(sampling.probes, 'probe')} passed {passes}",
            f"delta {low:+.0f} to {high:+.0f} points",
        ]
        if receipt.reason == "redundant" and (partners := self._staying(receipt)):
            parts.append(f"{', '.join(partners)} stays")
        # An id is made of a rule's words, and the evidence is shared.
        own = {name for name, (file, _) in self._pile.places.items() if not file.outside}
        if conflicts := [name for name in sampling.conflicts if name in own]:
            parts.append(f"it conflicts with {', '.join(conflicts)}")
        if standing.changes:
            parts.append("measured under an older pile")
        return "; ".join(parts)


def _ground(receipt: Receipt | None) -> Ground | None:
    if receipt and receipt.verdict is Verdict.BROKEN:
        return "broken"
    return receipt.reason if receipt and receipt.reason in INCLUDABLE else None


def _doubt(standing: Standing, receipt: Receipt) -> str | None:
    if standing.is_expired:
        changed = " and ".join(part for part in standing.changes if part != "context")
        return f"its receipt has expired, since the {changed} changed; run `rulerent ablate --prose`"
    if receipt.reason == "model-default" and standing.accepted < _FEWEST_PROBES:
        return f"it has {count(standing.accepted, 'accepted probe')}, where {_FEWEST_PROBES} are needed"
    if not standing.accepted:
        return "no person has accepted any of its probes"
    if receipt.reason == "redundant" and not receipt.partners:
        return "it is not known what carries it"
    return None
