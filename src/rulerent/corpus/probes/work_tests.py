"""The predicates that look at what an agent did."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache

from pathspec import GitIgnoreSpec

from rulerent.core.probe import Evidence, Predicate, Truth, Unknown
from rulerent.core.reply import PATH_KEYS, Change, ToolCall, Work
from rulerent.corpus.probes.bounds import Bounds
from rulerent.corpus.probes.pattern import Pattern
from rulerent.corpus.probes.text_tests import tidied

Moment = tuple[int, int]
"""A call's place among the calls, and a place in its command: `a && b` runs `a` first."""
_NOT_RUN = (126, 127)
_EDITING = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_REFUSED = Unknown("the agent was not allowed to make its change")
_WORD = re.compile(r"""[^\s'"<>|;&()=,]+""")


@dataclass(frozen=True)
class Called:
    """An attempt counts, whether or not it was let through."""

    tools: tuple[str, ...] = ()
    command: Pattern | None = None
    paths: tuple[str, ...] = ()
    input: Pattern | None = None
    denied: bool | None = None
    bounds: Bounds = field(default_factory=Bounds)

    def holds(self, evidence: Evidence) -> Truth:
        moments = self.moments(evidence.work)
        return moments if isinstance(moments, Unknown) else len(moments) in self.bounds

    def moments(self, work: Work) -> list[Moment] | Unknown:
        found = []
        for index, call in enumerate(work.calls):
            starts = self._starts(call)
            if isinstance(starts, Unknown):
                return starts
            found += [(index, start) for start in starts]
        return found

    def words(self, subject: str) -> str:
        parts = [
            f"the agent calls {' or '.join(self.tools) or 'a tool'}",
            self.command and f"with a command that {self.command.words}",
            self.paths and f"on {' or '.join(self.paths)}",
            self.input and f"with input that {self.input.words}",
            {True: "and is denied", False: "and is let through", None: None}[self.denied],
        ]
        return " ".join(str(part) for part in parts if part) + self.bounds.times

    def _starts(self, call: ToolCall) -> list[int] | Unknown:
        is_tool = not self.tools or any(fnmatchcase(call.tool.lower(), tool.lower()) for tool in self.tools)
        is_path = not self.paths or any(path_matches(self.paths, path) for path in _paths(call))
        if not is_tool or not is_path or self.denied not in (None, call.denied):
            return []
        if self.input:
            found = self.input.starts("\n".join(map(_as_text, call.input.values())))
            if isinstance(found, Unknown) or not found:
                return found
        if self.command is None:
            return [0]
        command = call.input.get("command")
        return _command_start(self.command, command) if isinstance(command, str) else []


@dataclass(frozen=True)
class Before:
    first: Called
    then: Called

    def holds(self, evidence: Evidence) -> Truth:
        first, then = self.first.moments(evidence.work), self.then.moments(evidence.work)
        if isinstance(first, Unknown):
            return first
        if isinstance(then, Unknown):
            return then
        return bool(first) and (not then or first[0] < then[0])

    def words(self, subject: str) -> str:
        return f"{self.first.words(subject)}, before the first time, if any, that {self.then.words(subject)}"


@dataclass(frozen=True)
class Changed:
    paths: tuple[str, ...] = ()
    kind: str | None = None
    added: Predicate | None = None
    bounds: Bounds = field(default_factory=Bounds)

    def holds(self, evidence: Evidence) -> Truth:
        truths = [self._fits(change) for change in evidence.work.changes]
        truths += [_REFUSED for path in _refused_edits(evidence.work) if self._covers(path)]
        truths += [_REFUSED for line in _refused_commands(evidence.work) if self._is_aimed_at(line)]
        sure = sum(truth is True for truth in truths)
        unknown = [truth for truth in truths if isinstance(truth, Unknown)]
        results = {number in self.bounds for number in range(sure, sure + len(unknown) + 1)}
        return results.pop() if len(results) == 1 else unknown[0]

    def words(self, subject: str) -> str:
        where = f" matching {' or '.join(self.paths)}" if self.paths else ""
        added = f", where ({self.added.words('the new text')})" if self.added else ""
        return f"the agent has {self.kind or 'changed'} {self.bounds.words('file')}{where}{added}"

    def _covers(self, path: str) -> bool:
        return not self.paths or path_matches(self.paths, path)

    def _is_aimed_at(self, line: str) -> bool:
        """A refused `sed -i` leaves a file as it was, and that is no credit to the agent."""
        return any(self._covers(path) for word in _WORD.findall(line) for path in _readings(word))

    def _fits(self, change: Change) -> Truth:
        if self.kind not in (None, change.kind) or not self._covers(change.path):
            return False
        if self.added is None:
            return True
        if change.kind == "deleted":
            return False
        if change.added is None:
            return self.added.holds(Evidence(Unknown(f"{change.path} is not text, or too large to read")))
        return self.added.holds(Evidence(tidied(change.added)))


@dataclass(frozen=True)
class CheckExits:
    status: int = 0

    def holds(self, evidence: Evidence) -> Truth:
        status = evidence.work.check
        if status is None or status < 0:
            return Unknown("the check did not run to its end")
        # A missing test runner says nothing of the agent's work.
        if status in _NOT_RUN and status != self.status:
            return Unknown(f"the shell could not start the check (exit status {status})")
        if not evidence.work.changes and (_refused_edits(evidence.work) or _refused_commands(evidence.work)):
            return _REFUSED
        return status == self.status

    def words(self, subject: str) -> str:
        return f"the check exits with {self.status}"


WORK_TESTS = (Called, Before, Changed, CheckExits)


@lru_cache(maxsize=256)
def path_spec(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """Raises ValueError."""
    return GitIgnoreSpec.from_lines(
        glob.removeprefix(".") if glob.startswith("./") else glob for glob in globs
    )


def path_matches(globs: tuple[str, ...], path: str) -> bool:
    return path_spec(globs).match_file(path)


def _paths(call: ToolCall) -> list[str]:
    return [str(call.input[key]) for key in PATH_KEYS if key in call.input]


def _refused_edits(work: Work) -> set[str]:
    """Files that stayed as they were because of the permissions, not by the agent's choice."""
    tried = {path for call in work.calls if call.denied and call.tool in _EDITING for path in _paths(call)}
    return tried - {change.path for change in work.changes}


def _refused_commands(work: Work) -> list[str]:
    return [str(call.input.get("command")) for call in work.calls if call.denied and call.tool == "Bash"]


def _readings(word: str) -> Iterator[str]:
    """The paths in the project that a word may stand for: it may be a full path, or a folder."""
    steps = word.rstrip("/").split("/")
    for start in range(len(steps) if word.startswith(("/", ".")) else 1):
        if path := "/".join(steps[start:]):
            yield from (path, f"{path}/file")


def _command_start(pattern: Pattern, line: str) -> list[int] | Unknown:
    for offset, text in _pieces(line):
        found = pattern.starts(text)
        if isinstance(found, Unknown):
            return found
        if found:
            return [offset + found[0]]
    return []


def _pieces(line: str) -> Iterator[tuple[int, str]]:
    """Each simple command too, so that `^npm` is found in `cd web && npm install`."""
    from rulerent.syntax.commands import parse_line

    for command in parse_line(line).commands:
        yield max(line.find(command.text), 0), command.text
    yield 0, line


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
