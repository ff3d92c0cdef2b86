"""Which recorded rule each of today's is. Ids shift and files are renamed, so the text decides."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from rulerent.core.lock import LockedRule
from rulerent.experiments.gating.sighting import Sighting

_SUREST_FIRST: tuple[Callable[[LockedRule], Hashable], ...] = (
    lambda rule: (rule.kind, rule.hash, rule.policy, rule.file, rule.id),
    lambda rule: (rule.kind, rule.hash, rule.policy),
    lambda rule: (rule.kind, rule.hash),
)
_ALIKE = 0.8
_MOST_COMPARED = 10_000


@dataclass(frozen=True)
class Pairing:
    same: dict[Sighting, LockedRule]
    gone: list[LockedRule]
    new: list[Sighting]

    def edited(self) -> dict[Sighting, LockedRule]:
        """The new rules that look like one that is gone."""
        found, left = {}, list(self.gone)
        by_text = len(self.new) * len(left) <= _MOST_COMPARED
        for seen in self.new:
            near = [rule for rule in left if (rule.kind, rule.file) == (seen.rule.kind, seen.rule.file)]
            texts = {rule.text: rule for rule in near} if by_text else {}
            alike = [rule for rule in near if rule.id == seen.rule.id]
            alike += (texts[text] for text in get_close_matches(seen.rule.text, texts, 1, _ALIKE))
            if alike:
                found[seen] = alike[0]
                left.remove(alike[0])
        return found


def pair(today: Sequence[Sighting], recorded: Sequence[LockedRule]) -> Pairing:
    """Each recorded rule answers for one of today's, so a second copy of a rule is new."""
    same: dict[Sighting, LockedRule] = {}
    left = list(recorded)
    for key in _SUREST_FIRST:
        waiting: dict[Hashable, list[LockedRule]] = {}
        for rule in left:
            waiting.setdefault(key(rule), []).append(rule)
        for seen in today:
            if seen not in same and (candidates := waiting.get(key(seen.rule))):
                same[seen] = candidates.pop(0)
        left = [rule for rules in waiting.values() for rule in rules]
    return Pairing(same, left, [seen for seen in today if seen not in same])
