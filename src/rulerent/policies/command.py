"""`kind = "command"`: any program that reads the payload on stdin."""

import json

from rulerent.core.case import Input, plain_text
from rulerent.core.outcome import Decision
from rulerent.policies.program import Call, ProgramPolicy
from rulerent.workspace.copy import Copy
from rulerent.workspace.process import Finished


class CommandPolicy(ProgramPolicy):
    def calls(self, payload: Input, copy: Copy, session: str) -> list[Call]:
        text = payload if isinstance(payload, str) else plain_text(payload)
        return [
            Call(self.config.run or "", json.dumps(payload, ensure_ascii=False) if text is None else text)
        ]

    def decide(self, call: Call, finished: Finished) -> Decision | None:
        if self.config.flags_by == "exit":
            return {0: Decision.NOTHING, 1: Decision.DENY}.get(finished.status)
        # A silent status 1 is how grep, and a script that ends in a test, say that they found nothing.
        if finished.status == 0 or (finished.status == 1 and not finished.stderr.strip()):
            return Decision.DENY if finished.stdout.strip() else Decision.NOTHING
        return None
