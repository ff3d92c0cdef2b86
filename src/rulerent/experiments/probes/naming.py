"""Finds the rule that a probe's `rule` names."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

from rulerent.core.counting import few
from rulerent.core.finding import Severity
from rulerent.core.hints import excerpt, nearest
from rulerent.core.prose import PileRule
from rulerent.experiments.probes.fault import Fault
from rulerent.project.prose_pile import ProsePile

_LISTING = "`rulerent rules --prose` lists the ids"
_MARKUP = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "*`")


class RuleIndex:
    def __init__(self, pile: ProsePile) -> None:
        self._by_id = {rule.id: rule for rule in pile.rules}
        self._plain = [(rule, _plain(rule.text)) for rule in pile.rules]
        self._files = pile.files
        self._items = _items_by_lead_in(pile.rules)

    def find(self, name: str) -> PileRule | Fault:
        """By id; else by a quote, as it is written; else by a quote without regard to case and Markdown."""
        if name in self._by_id:
            return self._by_id[name]
        quote = _plain(name)
        found = [rule for rule in self._by_id.values() if name in rule.text]
        found = found or [rule for rule, text in self._plain if quote and quote in text]
        if len(found) == 1:
            return found[0]
        if found:
            consequence = f"{excerpt(name)} is found in {len(found)} rules: {_listed(found)}."
            return Fault(
                "ambiguous-rule", consequence, "Quote more of the one that is meant, or give its id."
            )
        return self._unknown(name, quote)

    def lead_in_fault(self, rule: PileRule) -> Fault | None:
        if rule.id not in self._items:
            return None
        consequence = f"`{rule.id}` is a lead-in. Its items stay when it is taken out, so they go unmeasured."
        remedy = f"Name the item that is meant: {_listed(self._items[rule.id])}."
        return Fault("lead-in-rule", consequence, remedy, Severity.WARNING)

    def _unknown(self, name: str, quote: str) -> Fault:
        led = [rule for rule in self._by_id.values() if quote and _leads(quote, rule)]
        if led:
            consequence = f"{excerpt(name)} quotes a heading or a lead-in, and no one rule."
            return Fault("lead-in-rule", consequence, f"Name one of the rules under it: {_listed(led)}.")
        consequence = f"{excerpt(name)} is neither the id of a rule nor a quote from one."
        for file in self._files:
            if quote and quote in _plain(file.source):
                consequence += f" {file.shown} has it, but not within one rule that is measured."
                break
        guess = nearest(name, self._by_id, 0.75) or self._closest(quote)
        remedy = f"Did you mean `{guess}`? {_LISTING}." if guess else f"{_LISTING}."
        return Fault("unknown-rule", consequence, remedy)

    def _closest(self, quote: str) -> str | None:
        def shared(text: str) -> int:
            blocks = SequenceMatcher(None, quote[:200], text[:1000], autojunk=False).get_matching_blocks()
            return sum(block.size for block in blocks if block.size > 2)

        words = set(quote.split())
        likely = sorted(self._plain, key=lambda pair: -len(words.intersection(pair[1].split())))[:50]
        rule, text = max(likely, key=lambda pair: shared(pair[1]))
        return rule.id if quote and shared(text) >= 0.7 * len(quote[:200]) else None


def _items_by_lead_in(rules: Sequence[PileRule]) -> dict[str, list[PileRule]]:
    """Only for a rule that is nothing but a lead-in."""
    items: dict[str, list[PileRule]] = {}
    latest: dict[tuple[str, str | None], PileRule] = {}
    for rule in rules:
        if lead_in := latest.get((rule.file, rule.lead_in)):
            items.setdefault(lead_in.id, []).append(rule)
        if not re.search(r"[.!?\u3002]\s", rule.text):
            latest[rule.file, rule.text.strip()] = rule
    return items


def _leads(quote: str, rule: PileRule) -> bool:
    above = [_plain(text) for text in (rule.lead_in, *rule.sections[-1:]) if text]
    return any(quote.lstrip("# ") in text for text in above) or bool(
        rule.lead_in and quote.startswith(_plain(rule.lead_in))
    )


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).translate(_MARKUP)).casefold().strip()


def _listed(rules: Sequence[PileRule]) -> str:
    return few([f"`{rule.id}` ({rule.file}:{rule.line})" for rule in rules], 4)
