"""The kinds of policy. Each is loaded when it is needed."""

from collections.abc import Callable
from pkgutil import resolve_name

from rulerent.corpus.placeholders import Placeholders
from rulerent.policies.policy import Policy
from rulerent.project.rules import PolicyRules
from rulerent.workspace.scratch import Workspace

MakePolicy = Callable[[PolicyRules, Workspace, Placeholders], Policy]
_KINDS = {
    "hook": "hook:HookPolicy",
    "command": "command:CommandPolicy",
    "permissions": "permissions:PermissionsPolicy",
    "patterns": "patterns.policy:PatternsPolicy",
    "scanner": "scanner.policy:ScannerPolicy",
}


def make_policy(rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> Policy:
    assert workspace.sandboxed or not rules.config.sandbox
    kind = resolve_name(f"rulerent.policies.{_KINDS[rules.config.kind]}")
    policy: Policy = kind(rules, workspace, placeholders)
    return policy
