"""A policy that is a program: each trial runs it in a scratch copy that holds the variant."""

import re
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial

from rulerent.agents.protocol import Event, strongest
from rulerent.core.case import Case, Input, strings_in
from rulerent.core.outcome import FORKED, Decision, Outcome, Scored, Unscored
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.disk.inside import require_inside
from rulerent.disk.reading import read_start
from rulerent.policies.failures import failure, is_by_signal, split_complaints
from rulerent.policies.policy import READ_MARK, Variant, contents_of
from rulerent.policies.warm.pool import Files, Pool, Start
from rulerent.policies.warm.server import Server
from rulerent.project.rules import PolicyRules
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.site import MARKS_VARIABLE
from rulerent.workspace.copy import Copy
from rulerent.workspace.process import Finished
from rulerent.workspace.repository import checked_out
from rulerent.workspace.scratch import Workspace

DEFAULT_BRANCH = "work"
_BRANCH = "RULERENT_BRANCH"
_MOST_MARK_BYTES = 256 << 20
_CLOCK = re.compile(r"\d\d:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9,}(?:\.\d+)?\b")


@dataclass(frozen=True)
class Call:
    command: str
    stdin: str
    env: Mapping[str, str] = field(default_factory=dict)
    shell: str = "/bin/sh"
    event: Event = "PreToolUse"
    """Of a hook: it decides how the reply is read."""


class ProgramPolicy(ABC):
    runs_program = True

    def __init__(self, rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> None:
        self.config = rules.config
        self._rules, self._workspace, self._placeholders = rules, workspace, placeholders
        if workspace.sandboxed and self.config.settings:
            require_inside(workspace.project, self.config.settings, self.config.settings)
        workspace.prepare()
        self._contents = lru_cache(maxsize=256)(partial(contents_of, rules))
        original = {**self._contents(Variant()), **checked_out(DEFAULT_BRANCH)}
        self._pool = Pool(workspace.runner, original, self.config.timeout)
        self._refusal_of_original = cache(lambda file: self._refusal(file, file.content))

    @abstractmethod
    def calls(self, payload: Input, copy: Copy, session: str) -> list[Call]:
        """What to run for one input."""

    @abstractmethod
    def decide(self, call: Call, finished: Finished) -> Decision | None:
        """None when the exit status has no declared meaning."""

    def applies(self, case: Case) -> bool:
        return True

    def run(self, case: Case, variant: Variant) -> Outcome:
        is_original = not (variant.removed or variant.sabotaged or variant.inserted)
        topic = (self.config.name, case.id) if is_original else None
        outcome = self._workspace.attempt(partial(self._run_in, case, variant), not variant.removed, topic)
        if outcome is None:
            # A warm process was lost, and its command runs on plain ones from now on.
            return self.run(case, variant)
        if outcome.start == FORKED and is_by_signal(outcome):
            # What a signal comes to depends on the shell or launcher, which a fork does not have above it.
            return self.run(case, replace(variant, warm=False))
        return outcome

    def _run_in(self, case: Case, variant: Variant, copy: Copy) -> Outcome | None:
        payload = self._placeholders.fill(case.input)
        branch, session = case.branch or DEFAULT_BRANCH, str(uuid.uuid4())
        files = {**self._contents(variant), **checked_out(branch)}
        copy.place(files)
        env = self._environment(copy) | {_BRANCH: case.branch or ""}
        calls = self.calls(payload, copy, session)
        starts = [
            Start((call.shell, "-c", call.command), {**env, **call.env, **self.config.env}) for call in calls
        ]
        servers = self._servers(copy, starts, files, variant)
        ends = [self._finish(copy, *each) for each in zip(calls, starts, servers, strict=True)]
        marks = _marks_in(copy) | {READ_MARK for path in variant.sabotaged if copy.was_read(path)}
        scratch = {
            f"{copy.root}/": "",
            str(copy.root): ".",
            str(copy.home): "~",
            str(copy.base): "<scratch>",
            session: "<session>",
        }
        answers = [(call, finished) for call, finished in zip(calls, ends, strict=True) if finished]
        if len(answers) < len(calls):
            return None
        start = FORKED if any(isinstance(one, Server) for one in servers) else next(iter(servers), "")
        return self._outcome(payload, answers, marks, scratch, str(start))

    def _servers(self, copy: Copy, starts: list[Start], files: Files, variant: Variant) -> list[Server | str]:
        # Spoiled files test the instrument itself, so they get the real thing.
        if not variant.warm or variant.sabotaged:
            return [""] * len(starts)
        # A process that stayed could change the copy while rulerent writes there from outside.
        if self._workspace.sandboxed:
            return ["it runs in the sandbox"] * len(starts)
        return self._pool.servers(copy, starts, files)

    def _finish(self, copy: Copy, call: Call, start: Start, server: Server | str) -> Finished | None:
        stdin, timeout = call.stdin.encode(errors="replace"), self.config.timeout
        if not isinstance(server, Server):
            return self._workspace.run(copy, start.argv, stdin, copy.root, start.env, timeout)
        finished = server.run(stdin, copy.root, {_BRANCH: start.env[_BRANCH]}, timeout)
        if finished is None:
            server.process.close()
            self._pool.give_up(start.argv, "its warm process was lost during a trial")
        return finished

    def _outcome(
        self,
        payload: Input,
        answers: list[tuple[Call, Finished]],
        marks: set[str],
        scratch: Mapping[str, str],
        start: str,
    ) -> Outcome:
        decisions, output, complaints = [], "", list[str]()
        for call, finished in answers:
            stderr, complained = split_complaints(finished.stderr)
            if complained:
                finished = replace(finished, stderr=stderr)
            decision = (
                Decision.NOTHING if finished.status in self.config.pass_exits else self.decide(call, finished)
            )
            failed = failure(finished, strings_in(payload), self.config.timeout)
            if failed or decision is None:
                said = "".join(f": {line}" for line in (*complained, *stderr.strip().splitlines())[-1:])
                failed = failed or Unscored(
                    "crash", f"exit status {finished.status}, which is no answer{said}"
                )
                where = " (in the sandbox)" if self._workspace.sandboxed else ""
                return replace(failed, detail=self._steady(failed.detail, scratch)[:300] + where, start=start)
            decisions.append(decision)
            output += finished.stdout + stderr
            complaints += [self._steady(line, scratch) for line in complained]
        return Scored(
            strongest(decisions), self._steady(output, scratch), tuple(complaints), frozenset(marks), start
        )

    def syntax_error(self, rule: Rule) -> str | None:
        file = self._rules.file_of(rule)
        content = file.without([rule])
        # Where the original is refused too, the checker is not the program that runs this file.
        return None if content is None or self._refusal_of_original(file) else self._refusal(file, content)

    def _refusal(self, file: RuleFile, content: bytes) -> str | None:
        command = file.language.check_command if file.language else ()
        if not command or not shutil.which(command[0], path=self._workspace.environment["PATH"]):
            return None

        def check(copy: Copy) -> Finished:
            copy.place({file.path: content})
            return self._workspace.run(
                copy, (*command, f"./{file.path}"), b"", copy.root, self._environment(copy), 60
            )

        finished = self._workspace.attempt(check, thorough=False)
        lines = finished.stderr.splitlines()
        return (
            next((line for line in lines if "rror" in line), "".join(lines[:1]) or "refused")
            if finished.status
            else None
        )

    def _environment(self, copy: Copy) -> dict[str, str]:
        return self._workspace.environment_in(copy) | {MARKS_VARIABLE: str(copy.marks)}

    def _steady(self, output: str, scratch: Mapping[str, str]) -> str:
        """Without secrets, and without what differs from one run to the next."""
        if not output:
            return output
        output = self._placeholders.mask(output)
        for text, stand_in in scratch.items():
            output = output.replace(text, stand_in)
        return _CLOCK.sub("<time>", output)


def _marks_in(copy: Copy) -> set[str]:
    try:
        return set(read_start(copy.marks, _MOST_MARK_BYTES).decode(errors="replace").split())
    except FileNotFoundError:
        return set()
