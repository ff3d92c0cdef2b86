"""The kinds of policy."""

from collections.abc import Callable

from rulerent.corpus.placeholders import Placeholders
from rulerent.policies.command import CommandPolicy
from rulerent.policies.hook import HookPolicy
from rulerent.policies.permissions import PermissionsPolicy
from rulerent.policies.policy import Policy
from rulerent.project.rules import PolicyRules
from rulerent.workspace.scratch import Workspace

KINDS: dict[str, Callable[[PolicyRules, Workspace, Placeholders], Policy]] = {
    "hook": HookPolicy,
    "command": CommandPolicy,
    "permissions": PermissionsPolicy,
}
