"""A hook that is sent real calls. Their paths lead to the real project, and it runs in a copy."""

import re
from collections.abc import Mapping
from typing import Any

from rulerent.agents.launch import Launch
from rulerent.core.case import Input
from rulerent.core.traffic import DistinctCall
from rulerent.corpus.placeholders import Verbatim
from rulerent.experiments.replay.paths import moved
from rulerent.policies.hook import HookPolicy
from rulerent.policies.program import Call
from rulerent.project.rules import PolicyRules
from rulerent.workspace.copy import Copy
from rulerent.workspace.scratch import Workspace

_ASKS_FOR_HOME = re.compile(rb"expanduser|\.home\(|\bHOME\b|homedir")


class ReplayedHook(HookPolicy):
    def __init__(self, rules: PolicyRules, workspace: Workspace, launch: Launch) -> None:
        super().__init__(rules, workspace, Verbatim())
        self._root, self._home = str(launch.root), str(launch.home)
        source = b"\n".join(file.content for file in (*rules.files, *rules.programs))
        # A rule that spells a path out matches it only where it is. One that works it out finds the copy's.
        self._moves_root = self._root.encode(errors="replace") not in source
        self._moves_home = bool(_ASKS_FOR_HOME.search(source)) and (
            self._home.encode(errors="replace") not in source
        )

    def calls(self, payload: Input, copy: Copy, session: str) -> list[Call]:
        assert not isinstance(payload, str)
        root = str(copy.root) if self._moves_root else self._root
        places = ({self._home: str(copy.home)} if self._moves_home else {}) | {self._root: root}
        fields = {
            **payload,
            "tool_input": moved(payload["tool_input"], places),
            # Always the copy, since hooks write their logs there.
            "cwd": f"{copy.root}/{payload['cwd']}".removesuffix("/"),
        }
        return super().calls(fields, copy, session)


def seen_by_hooks(call: DistinctCall) -> Mapping[str, Any]:
    is_codex_shell = call.agent == "codex" and call.tool == "Bash"
    return {"command": call.input["command"]} if is_codex_shell else call.input
