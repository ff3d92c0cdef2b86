"""Lists the rules of a project. It runs nothing."""

from os import PathLike

from rulerent.core.record import ListedRule, Listing
from rulerent.project.project import Project, require_rules
from rulerent.tokens.estimate import estimate_tokens


def list_rules(project: str | PathLike[str] = ".", *, policy: str | None = None) -> Listing:
    policies = Project(project).policies(policy)
    require_rules(policies)
    return Listing(
        tuple(
            ListedRule(each.config.name, rule, estimate_tokens(rule.text))
            for each in policies
            for rule in each.rules
        ),
        tuple(
            ListedRule(each.config.name, rule, estimate_tokens(rule.text))
            for each in policies
            for rule in each.excluded
        ),
        tuple(
            dict.fromkeys(warning for each in policies for file in each.files for warning in file.warnings)
        ),
    )
