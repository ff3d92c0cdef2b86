"""`kind = "hook"`: a program that speaks an agent's hook protocol."""

import json
import shutil
from pathlib import Path
from typing import Any

from rulerent.agents import protocol
from rulerent.agents.settings import read_hooks
from rulerent.core.case import Case, Input
from rulerent.core.errors import InputError
from rulerent.core.outcome import Decision
from rulerent.policies.policy import blaming
from rulerent.policies.program import Call, ProgramPolicy
from rulerent.workspace.copy import Copy
from rulerent.workspace.process import Finished


class HookPolicy(ProgramPolicy):
    def applies(self, case: Case) -> bool:
        with blaming(case):
            payload = self._payload(case.input, "/project", "/home", "session")
        return protocol.is_called(
            payload, agent=self.config.agent, event=self.config.event, matcher=self.config.matcher
        )

    def calls(self, payload: Input, copy: Copy, session: str) -> list[Call]:
        sent = self._payload(payload, str(copy.root), str(copy.home), session)
        # Agents send compact JSON, and hooks that parse it with grep count on that.
        stdin = json.dumps(sent, ensure_ascii=False, separators=(",", ":"))
        env = protocol.hook_environment(self.config.agent, str(copy.root))
        commands = [self.config.run] if self.config.run else self._registered(copy.root, sent)
        # Codex starts hooks in the user's shell, and Claude Code in sh.
        shell = (self.config.agent == "codex" and shutil.which("bash")) or "/bin/sh"
        return [Call(command, f"{stdin}\n", env, shell, sent["hook_event_name"]) for command in commands]

    def decide(self, call: Call, finished: Finished) -> Decision | None:
        return protocol.read_reply(
            self.config.agent, call.event, finished.status, finished.stdout, finished.stderr
        )

    def _payload(self, payload: Input, cwd: str, home: str, session: str) -> dict[str, Any]:
        config = self.config
        return protocol.build_payload(
            payload,
            agent=config.agent,
            event=config.event,
            matcher=config.matcher,
            cwd=cwd,
            home=home,
            session_id=session,
        )

    def _registered(self, root: Path, payload: dict[str, Any]) -> list[str]:
        """The commands that the copy's settings file has for this call."""
        agent, settings = self.config.agent, self.config.settings or ""
        try:
            entries = read_hooks(root / settings, agent, settings)
        except InputError:
            # An agent that cannot read its settings runs no hook. So it is under sabotage.
            return []
        called = [
            entry
            for entry in entries
            if entry.event == payload["hook_event_name"]
            and not entry.is_async
            and protocol.is_called(payload, agent=agent, event=None, matcher=entry.matcher)
        ]
        if agent == "claude-code" and any(entry.condition for entry in called):
            message = (
                "a hook here has an `if`, which is not evaluated, so its answers would be wrong. Give each "
                "hook its own policy with `run`."
            )
            raise InputError(message, slug="hook-condition", file=settings)
        return list(dict.fromkeys(entry.command for entry in called))
