"""What is to be found out about one policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.project.project import Project, require_rules, unknown_name
from rulerent.project.rules import PolicyRules


@dataclass(frozen=True)
class Assignment:
    policy: PolicyRules
    cases: Sequence[Case]
    wanted: Sequence[Rule]
    """The rules that get a verdict."""
    placeholders: Placeholders
    exhaustive: bool = False
    single: bool = False
    """One rule was asked for by name."""
    warnings: Sequence[str] = ()
    """From reading the rules and the cases."""
    exploring: bool = False
    """It only chooses rules, and gives no verdict. So its few cases need not show that every file is read."""

    @property
    def name(self) -> str:
        return self.policy.config.name

    @property
    def is_narrow(self) -> bool:
        return self.single or len(self.wanted) < len(self.policy.rules)


def assignments_of(
    project: Project, *, rule: str | None = None, policy: str | None = None, exhaustive: bool = False
) -> list[Assignment]:
    policies = project.policies(policy)
    require_rules(policies)
    if rule is not None:
        known = [one.id for each in policies for one in each.rules]
        policies = [each for each in policies if any(one.id == rule for one in each.rules)]
        if not policies:
            raise unknown_name("rule", rule, known)

    def assign(each: PolicyRules) -> Assignment:
        corpus = project.corpus(each)
        wanted = [one for one in each.rules if rule in (None, one.id)]
        warnings = [*(warning for file in each.files for warning in file.warnings), *corpus.warnings]
        return Assignment(
            each, corpus.cases, wanted, project.placeholders, exhaustive, rule is not None, warnings
        )

    return [assign(each) for each in policies]
