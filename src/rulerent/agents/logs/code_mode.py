"""Sets the calls that Codex's scripts hold against the commands that it logged as run.

A refused command has no event, so it is known only from the script. A slow one has its event after the
script's output. So a written call waits for its event, and counts alone only if the log shows that the
script got that far.
"""

import posixpath
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from rulerent.agents.logs.script import WrittenCall, written_calls
from rulerent.core.traffic import LoggedCall, LoggedFate, Reading

_MOST_WAITING = 500
_MOST_WAITING_CHARACTERS = 8 << 20
_QUOTING = re.compile(r"""\\++[ntr]?|[\s'"]""")
_REFUSED = re.compile(r"(?:exec_command|apply_patch|shell)\w* failed.*?Rejected\((.*)", re.S)


def refusal(output: str) -> LoggedFate | None:
    """Only the start counts: further on, it is what the command printed."""
    if re.match(r"[\w ]{0,20}blocked by PreToolUse hook", output):
        return "blocked"
    if refused := _REFUSED.match(output):
        return "denied" if "` rejected: " in refused[1] else "declined"
    return "declined" if re.match(r"(?:exec command|patch) rejected", output) else None


@dataclass(eq=False)
class _Awaited:
    script: str
    written: WrittenCall
    call: LoggedCall
    was_made: bool = False


class Scripts:
    """The scripts of one log."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._waiting: deque[_Awaited] = deque()
        self._characters = 0
        self._computes: str | None = None
        """The latest script, if it has a call that cannot be read."""

    def start(self, script: LoggedCall, source: str) -> Iterator[LoggedCall]:
        for index, written in enumerate(written_calls(source)):
            command = written.arguments.get("cmd")
            if command is None:
                self._computes = script.id
                # A command shows in its event. A patch's event does not hold the patch.
                self._reading.unproven += written.tool == "apply_patch"
                continue
            call = replace(
                script,
                id=f"{script.id}#{index}",
                tool=written.tool,
                input=shell_input(command, written.arguments),
                cwd=within(script.cwd, written.arguments.get("workdir")),
            )
            self._waiting.append(_Awaited(script.id, written, call))
            self._characters += len(command)
        while len(self._waiting) > _MOST_WAITING or self._characters > _MOST_WAITING_CHARACTERS:
            yield from self._give_up(self._waiting[0])

    def executed(self, event: LoggedCall) -> LoggedCall:
        """Takes the written call's id, which is all that a fork of the session may keep."""
        matching = [each for each in self._waiting if each.call.input["command"] == event.input["command"]]
        if not matching:
            return event
        awaited = next(each for each in matching if each.script == matching[-1].script)
        self._remove(awaited)
        return replace(event, id=awaited.call.id, input=awaited.call.input)

    def finish(self, script: str, output: str) -> Iterator[LoggedCall]:
        left = [each for each in self._waiting if each.script == script]
        if output.startswith("Script completed"):
            for awaited in left:
                awaited.was_made = awaited.written.is_certain
                if awaited.was_made and awaited.call.tool == "apply_patch":
                    self._remove(awaited)
                    yield replace(awaited.call, fate="ran")
            return
        error = output.rpartition("Script error:\n")[2] if output.startswith("Script failed") else ""
        fate = refusal(error)
        culprit = self._culprit(left, fate, error) if fate else None
        if fate and culprit:
            self._remove(culprit)
            yield replace(culprit.call, fate=fate)
            for awaited in left:
                is_earlier = awaited.written.statement < culprit.written.statement
                awaited.was_made = is_earlier and awaited.written.is_certain

    def close(self) -> Iterator[LoggedCall]:
        while self._waiting:
            yield from self._give_up(self._waiting[0])

    def _culprit(self, left: list[_Awaited], fate: LoggedFate, error: str) -> _Awaited | None:
        """The call whose refusal ended the script."""
        if fate == "denied":
            quoted = _QUOTING.sub("", error)
            commands = ((each, _QUOTING.sub("", each.call.input["command"])) for each in left)
            return next((each for each, command in commands if f"c{command}`rejected:" in quoted), None)
        # A declined command has an event, so what is left of its script was never reached.
        if fate == "declined" and not error.startswith(("patch", "apply_patch")):
            return None
        if not left or self._computes == left[0].script:
            return None
        # A command before it would have had an event. A patch before it leaves no such trace.
        is_first = left[0].written.is_certain and left[0].call.tool == "Bash" and fate == "blocked"
        return left[0] if len(left) == 1 or is_first else None

    def _give_up(self, awaited: _Awaited) -> Iterator[LoggedCall]:
        self._remove(awaited)
        if awaited.was_made:
            yield awaited.call
        else:
            self._reading.unproven += 1

    def _remove(self, awaited: _Awaited) -> None:
        self._waiting.remove(awaited)
        self._characters -= len(awaited.call.input["command"])


def shell_input(command: str, given: Mapping[str, object]) -> dict[str, str]:
    """Of the other arguments, only a wish to leave the sandbox bears on a decision."""
    wish = given.get("sandbox_permissions")
    is_special = isinstance(wish, str) and wish != "use_default"
    return {"command": command} | ({"sandbox_permissions": str(wish)} if is_special else {})


def within(cwd: str | None, workdir: str | None) -> str | None:
    return posixpath.normpath(posixpath.join(cwd or "", workdir)) if workdir else cwd
