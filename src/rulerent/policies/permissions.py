"""`kind = "permissions"`: an agent's permission entries, decided by the model of them. Nothing is run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from rulerent.agents import protocol
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.codex.rules import Rules
from rulerent.agents.launch import Launch
from rulerent.core.case import Case, Input
from rulerent.core.finding import Place
from rulerent.core.outcome import Decision, Outcome, Scored, Unscored
from rulerent.core.rule import Rule
from rulerent.core.ruling import Ruling
from rulerent.corpus.placeholders import Placeholders
from rulerent.policies.policy import Variant, blaming
from rulerent.project.permission_files import ClaudeSettings, CodexRules, launch_for
from rulerent.project.rules import PolicyRules
from rulerent.workspace.scratch import Workspace

Decide = Callable[[str, Mapping[str, Any]], Ruling]
Without = Callable[[frozenset[Rule]], Decide]


class PermissionsPolicy:
    runs_program = False

    def __init__(self, rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> None:
        self._placeholders = placeholders
        self._launch = launch_for(workspace.project, rules.files[0].path)
        settings = [file for file in rules.files if isinstance(file, ClaudeSettings)]
        codex = [file for file in rules.files if isinstance(file, CodexRules)]
        self._agent: protocol.Agent = "codex" if codex else "claude-code"
        model = _codex(self._launch, codex) if codex else _claude(self._launch, settings, rules.config.mode)
        self._without = lru_cache(256)(model)
        self._marks: dict[Place, set[str]] = defaultdict(set)
        places = [(rule, entry.place) for file in settings for rule, entry in file.entries.items()]
        places += [(rule, entry.place) for file in codex for rule, entry in file.entries.items()]
        for rule, place in places:
            self._marks[place].add(rule.mark or "")

    def applies(self, case: Case) -> bool:
        with blaming(case):
            return "tool_name" in self._payload(case.input)

    def run(self, case: Case, variant: Variant) -> Outcome:
        call = self._payload(self._placeholders.fill(case.input))
        ruling = self._without(variant.removed)(call["tool_name"], call["tool_input"])
        if ruling.startup_error:
            return Unscored("crash", ruling.why)
        if ruling.decision == "unknown":
            return Unscored("indeterminate", self._placeholders.mask(ruling.why))
        # The agent's default for a call that no rule covers is no decision of the policy's.
        is_default = ruling.sandboxed or (ruling.decision == "ask" and not ruling.rules)
        marks = frozenset(mark for place in ruling.rules for mark in self._marks.get(place, ()))
        return Scored(Decision.NOTHING if is_default else Decision(ruling.decision), marks=marks)

    def syntax_error(self, rule: Rule) -> str | None:
        return None

    def _payload(self, payload: Input) -> dict[str, Any]:
        cwd, home = str(self._launch.cwd), str(self._launch.home)
        return protocol.build_payload(
            payload, agent=self._agent, event=None, matcher=None, cwd=cwd, home=home, session_id="session"
        )


def _claude(launch: Launch, files: Sequence[ClaudeSettings], mode: str | None) -> Without:
    local_first = sorted((file.settings for file in files), key=lambda file: file.scope != "local")
    model = Permissions(launch, local_first, mode=mode, trusted=True)
    entries = {rule: entry for file in files for rule, entry in file.entries.items()}
    return lambda removed: model.without(entries[rule] for rule in removed).decide


def _codex(launch: Launch, files: Sequence[CodexRules]) -> Without:
    model = Rules(launch, [file.parsed for file in files], trusted=True)
    entries = {rule: entry for file in files for rule, entry in file.entries.items()}
    return lambda removed: model.without(entries[rule] for rule in removed).decide
