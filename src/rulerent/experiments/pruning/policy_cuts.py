"""The cuts that the verdicts of the policies allow."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rulerent.core.counting import count
from rulerent.core.pruning import Ground, Removal
from rulerent.core.receipt import Receipt
from rulerent.core.rule import Rule
from rulerent.core.suggestion import Distinction
from rulerent.core.verdict import Verdict
from rulerent.disk import inside
from rulerent.experiments.pruning.choice import Choice
from rulerent.experiments.pruning.cut import Cut
from rulerent.experiments.suggest.distinction import Distinguisher
from rulerent.experiments.trials import Trials
from rulerent.project.pattern_lists.file import has_conditions
from rulerent.project.project import Project


class PolicyCuts:
    def __init__(
        self, project: Project, trials: Trials, receipts: dict[str, Receipt], choice: Choice
    ) -> None:
        """`receipts` are by id, and speak of the policy as it is today."""
        self._project, self._trials, self._receipts, self._choice = project, trials, receipts, choice
        self._policy = trials.rules
        self._rules = {rule.id: rule for rule in self._policy.rules}
        self._outside = {
            file.path for file in self._policy.files if not inside.belongs_to(project.root, file.path)
        }
        self._compared: dict[tuple[Rule, tuple[Rule, ...]], Distinction] = {}

    def protect(self) -> None:
        for rule in (*self._policy.rules, *self._policy.excluded):
            names = rule.id, rule.text, *rule.patterns, *(() if rule.id in self._rules else rule.scopes)
            receipt = self._receipts.get(rule.id)
            self._choice.protect(self._real(rule), rule.span, self._trials.name, names, receipt)

    def propose(self) -> None:
        for name, receipt in self._receipts.items():
            if receipt.verdict is Verdict.BROKEN:
                evidence = f"without it no case is lost, and {count(receipt.gained, 'case')} would be right"
                rule = self._rules[name]
                is_unsure = has_conditions(self._policy.file_of(rule), rule)
                doubt = (
                    "it has fields that were not applied, which may spare those cases" if is_unsure else None
                )
                self._choice.propose(self._cut(rule, "broken", evidence), doubt)
        # From the last, so that the first member of a group is the one that stays.
        for rule in reversed(self._policy.rules):
            if self._receipts[rule.id].reason == "redundant":
                self._propose_redundant(rule)

    def review(self) -> None:
        """A partner may have been cut since, and a rule that another policy can spare may matter here."""
        for rule in reversed(self._policy.rules):
            for cut in [cut for cut in self._choice.cuts if cut.removal.ground == "redundant"]:
                if not cut.overlaps(self._real(rule), rule.span):
                    continue
                if doubt := self._doubt(rule):
                    self._choice.withdraw(cut, f"in {self._trials.name}, {doubt}")
                elif cut.rule is rule:
                    evidence = f"{self._alike(rule)}; {self._compare(rule).why}"
                    cut.removal = self._cut(rule, "redundant", evidence).removal

    def _propose_redundant(self, rule: Rule) -> None:
        cut = self._cut(rule, "redundant", self._alike(rule))
        if not self._receipts[rule.id].partners:
            self._choice.hold_back(cut.removal, "what covers it is no rule, so the two cannot be compared")
        elif not self._partners(rule):
            self._choice.hold_back(cut.removal, "what covers it is broken, or is in another list or file")
        elif self._staying(rule) and not self._choice.is_going(*cut.place):
            is_due = self._choice.wants("redundant") and not self._choice.obstacle(cut)
            self._choice.propose(cut, self._doubt(rule) if is_due else None)

    def _doubt(self, rule: Rule) -> str | None:
        if not (partners := self._staying(rule)):
            return "no rule that covers it stays"
        found = self._compare(rule)
        return None if found.may_cut else f"it is not shown to equal {_ids(partners)}: {found.why}"

    def _alike(self, rule: Rule) -> str:
        return f"its cases are decided alike by {_ids(self._staying(rule))}"

    def _partners(self, rule: Rule) -> list[Rule]:
        named = (self._rules[name] for name in self._receipts[rule.id].partners if name in self._rules)
        return [one for one in named if self._may_stand_in(one, rule)]

    def _may_stand_in(self, other: Rule, rule: Rule) -> bool:
        """A broken rule is about to be mended, and another settings file may be one person's alone."""
        if self._receipts[other.id].verdict is Verdict.BROKEN or other.file in self._outside:
            return False
        return not self._policy.is_permissions or (other.file, other.scopes) == (rule.file, rule.scopes)

    def _staying(self, rule: Rule) -> list[Rule]:
        partners = self._partners(rule)
        return [one for one in partners if not self._choice.is_going(self._real(one), one.span, "redundant")]

    def _compare(self, rule: Rule) -> Distinction:
        """What cannot stand in for it is out on both sides, or it would hide a difference."""
        partners = tuple(self._staying(rule))
        if (rule, partners) not in self._compared:
            gone = [
                one
                for one in self._policy.rules
                if self._choice.is_going(self._real(one), one.span)
                or (one.direction is rule.direction and not self._may_stand_in(one, rule))
            ]
            self._compared[rule, partners] = self._distinguisher.compare(rule, partners, gone)
        return self._compared[rule, partners]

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
        return inside.real(self._project.root / rule.file)


def _ids(rules: Iterable[Rule]) -> str:
    return ", ".join(rule.id for rule in rules)


def _is_deletion(before: bytes, after: bytes) -> bool:
    left = iter(before)
    return all(byte in left for byte in after)
