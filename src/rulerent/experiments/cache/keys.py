"""What a stored outcome is filed under. It is used again only when every part matches."""

import hashlib
import sys

import msgspec

from rulerent.core.case import Case
from rulerent.core.digest import digest
from rulerent.disk.home import user_home
from rulerent.experiments.assignment import Assignment
from rulerent.policies.policy import Policy, Variant
from rulerent.project.config import PolicyConfig
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.store.release import release_digest
from rulerent.workspace.outside import unrepeatable
from rulerent.workspace.scratch import Workspace
from rulerent.workspace.sources import text_of

KEY_VERSION = 1
_SHAPES_NO_OUTCOME = frozenset({"corpus", "keep", "min_recall", "min_precision"})


def context_key(project: Project, rules: PolicyRules, policy: Policy, workspace: Workspace) -> str:
    """All that the trials of a policy share."""
    files = {file.path: hashlib.sha256(file.content).hexdigest() for file in (*rules.files, *rules.programs)}
    return digest(
        KEY_VERSION,
        release_digest(),
        settings_of(rules.config),
        project.config.placeholders,
        files,
        None if rules.config.kind == "patterns" else workspace.fingerprint(project.own_files()),
        _toolchain(rules, policy, workspace),
    )


def settings_of(config: PolicyConfig) -> dict[str, object]:
    """Those that can shape an outcome."""
    return {key: value for key, value in msgspec.to_builtins(config).items() if key not in _SHAPES_NO_OUTCOME}


def _toolchain(rules: PolicyRules, policy: Policy, workspace: Workspace) -> object:
    if own := getattr(policy, "toolchain", None):
        return own()
    if policy.runs_program:
        config = rules.config
        commands = [command for command in (config.run, config.preset) if command]
        sources = [file.content for file in (*rules.files, *rules.programs)]
        if config.settings:
            sources.append(text_of(workspace.project / config.settings).encode())
        return workspace.toolchain(commands, config.env, sources)
    if rules.is_permissions and not workspace.is_whole():
        # Its answers follow links in the project itself, and nothing shows which.
        return unrepeatable()
    # Permission entries name places by their whole path.
    return sys.version, workspace.project, user_home()


def variant_key(variant: Variant) -> str:
    """The context holds the files and the release, so these name the variant's every byte."""
    return digest(
        sorted(rule.id for rule in variant.removed),
        sorted(variant.sabotaged),
        sorted(variant.inserted),
        variant.watch_handlers,
        variant.watch_rules,
        variant.warm,
    )[:32]


def case_key(case: Case) -> str:
    """A label, an id or a line shapes no outcome. The order of an input's keys may."""
    return _short(msgspec.json.encode((case.input, case.branch)))


def sweep_key(assignment: Assignment) -> str:
    wanted = [rule.id for rule in assignment.wanted]
    manner = assignment.exhaustive, assignment.single, assignment.exploring
    return _short(msgspec.json.encode((assignment.cases, wanted, manner)))


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
