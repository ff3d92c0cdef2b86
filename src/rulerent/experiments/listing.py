"""Lists the rules of a project. It runs nothing."""

from dataclasses import replace
from os import PathLike

from rulerent.core.errors import InputError
from rulerent.core.record import ListedRule, Listing
from rulerent.project.project import Project, require_rules
from rulerent.project.prose_project import ProseProject
from rulerent.project.rules import PolicyRules
from rulerent.tokens.estimate import estimate_tokens


def list_rules(
    project: str | PathLike[str] = ".", *, policy: str | None = None, prose: bool = False
) -> Listing:
    """Those of the policies, and those of the pile where [prose] is configured. `prose` gives these alone."""
    if prose and policy is not None:
        raise InputError("Prose rules belong to no policy. Give --prose or --policy.", slug="usage")
    if prose:
        return _prose_rules(project)
    configured = Project(project)
    if not configured.config.prose or policy is not None:
        return _policy_rules(configured.policies(policy))
    if not configured.config.policy:
        return _prose_rules(project)
    listing = _policy_rules(configured.policies())
    try:
        pile = _prose_rules(project)
    except InputError as error:
        pile = Listing((), (), (f"The prose rules are not listed. {error}",))
    return replace(listing, prose=pile.prose, warnings=listing.warnings + pile.warnings)


def _prose_rules(project: str | PathLike[str]) -> Listing:
    pile = ProseProject(project).pile
    return Listing((), (), tuple(pile.warnings), pile.rules)


def _policy_rules(policies: list[PolicyRules]) -> Listing:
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
