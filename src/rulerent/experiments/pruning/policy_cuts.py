"""The cuts that the verdicts of the policies allow."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rulerent.agents.loading import disk
from rulerent.core.counting import count
from rulerent.core.pruning import Ground, Removal
from rulerent.core.receipt import Receipt
from rulerent.core.rule import Rule
from rulerent.core.suggestion import Distinction
from rulerent.core.verdict import Verdict
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.cut import Cut
from rulerent.experiments.suggest.distinction import Distinguisher
from rulerent.experiments.trials import Trials
from rulerent.project.project import Project


class PolicyCuts:
    def __init__(
        self, project: Project, trials: Trials, receipts: dict[str, Receipt], choice: Choice
    ) -> None:
        """`receipts` are by id, and speak of the policy as it is today."""
        self._project, self._trials, self._receipts, self._choice = project, trials, receipts, choice
        self._policy = trials.rules
        self._rules = {rule.id: rule for rule in self._policy.rules}

    def protect(self) -> None:
        for rule in self._policy.rules:
            names = rule.id, rule.text.strip("\"'")
            self._choice.protect(
                self._real(rule), rule.span, self._trials.name, names, self._receipts[rule.id]
            )

    def propose(self) -> None:
        for name, receipt in self._receipts.items():
            if receipt.verdict is Verdict.BROKEN:
                evidence = f"without it no case is lost, and {count(receipt.gained, 'case')} would be right"
                self._choice.propose(self._cut(self._rules[name], "broken", evidence))
        # From the last, so that the first member of a group is the one that stays.
        redundant = [
            rule for rule in self._policy.rules[::-1] if self._receipts[rule.id].reason == "redundant"
        ]
        leaned_on = {cut: self._staying(rule) for rule in redundant if (cut := self._propose_redundant(rule))}
        for cut, partners in leaned_on.items():
            assert isinstance(cut.rule, Rule)
            if partners != self._staying(cut.rule) and not (found := self._compare(cut.rule)).may_cut:
                self._choice.restore([cut], f"once its partners are cut too, {found.why}")

    def _propose_redundant(self, rule: Rule) -> Cut | None:
        partners = ", ".join(partner.id for partner in self._staying(rule))
        cut = self._cut(rule, "redundant", f"its cases are decided alike by {partners}")
        if not self._receipts[rule.id].partners:
            self._choice.hold_back(cut.removal, "what covers it is no rule, so the two cannot be compared")
        if not partners or self._choice.is_going(*cut.place):
            return None
        doubt = None
        if self._choice.wants("redundant") and not self._choice.obstacle(cut):
            found = self._compare(rule)
            cut.removal = replace(cut.removal, evidence=f"{cut.removal.evidence}; {found.why}")
            doubt = None if found.may_cut else f"it is not shown to equal {partners}: {found.why}"
        return cut if self._choice.propose(cut, doubt) else None

    def _staying(self, rule: Rule) -> list[Rule]:
        partners = [self._rules[name] for name in self._receipts[rule.id].partners if name in self._rules]
        return [one for one in partners if not self._choice.is_going(self._real(one), one.span, "redundant")]

    def _compare(self, rule: Rule) -> Distinction:
        gone = [one for one in self._policy.rules if self._choice.is_going(self._real(one), one.span)]
        return self._distinguisher.compare(rule, self._staying(rule), gone)

    @cached_property
    def _distinguisher(self) -> Distinguisher:
        return Distinguisher(
            self._trials, self._project.placeholders, self._project.corpus(self._policy).cases
        )

    def _cut(self, rule: Rule, ground: Ground, evidence: str) -> Cut:
        file = self._policy.file_of(rule)
        if not _is_deletion(file.content, file.without([rule]) or b""):
            evidence += "; deleting it would break the file, so it is made unable to match"
        removal = Removal(
            rule.id, self._trials.name, rule.file, rule.line, rule.end_line, rule.text, ground, evidence
        )
        return Cut(removal, self._real(rule), file, rule)

    def _real(self, rule: Rule) -> Path:
        return disk.real(self._project.root / rule.file)


def _is_deletion(before: bytes, after: bytes) -> bool:
    left = iter(before)
    return all(byte in left for byte in after)
