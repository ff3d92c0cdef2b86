"""A model that is an agent program."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rulerent.agents.loading import title_of
from rulerent.core.digest import digest
from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.plan import ModelCard
from rulerent.core.reply import Answer, NoReply, Reply, Work
from rulerent.core.request import Request, Task
from rulerent.models.agent.origin import Origin
from rulerent.models.agent.placement import place_pile
from rulerent.models.agent.program import Program
from rulerent.models.agent.repeats import repeated, rules_in
from rulerent.models.agent.seat import Seat
from rulerent.models.agent.seats import Seats
from rulerent.models.model import UNLIMITED, Deliver, Setting
from rulerent.models.secrets import detail_of, masked
from rulerent.workspace.history import commit_all
from rulerent.workspace.process import Runner

_CONCURRENCY = 4
_SETUP = 1
"""Part of each fingerprint. Raise it when a call is set up in another way."""
_SECONDS = {False: 300, True: 1200}
"""For a text probe, and for a task or its check."""
_QUIETLY = ("/bin/sh", "-c", 'exec /bin/sh -c "$1" >/dev/null 2>&1', "sh")


class AgentModel:
    def __init__(self, setting: Setting, origin: Origin, program: Program) -> None:
        self._setting, self._origin, self._program = setting, origin, program
        self._runner = Runner(grace=3, output_limit=256 << 20)
        self._seats: Seats | None = None
        self._path = ""
        self._fingerprints: dict[bool, str] = {}

    @cached_property
    def card(self) -> ModelCard:
        card, title = self._program.card, title_of(self._origin.agent)
        notes = [
            f"{place} reaches {title} in every call, beside the pile." for place in self._program.imposed
        ]
        notes += [] if self._setting.config.max_tokens else [UNLIMITED]
        concurrency = self._setting.config.concurrency or _CONCURRENCY
        return replace(card, concurrency=concurrency, does_tasks=True, notes=(*card.notes, *notes))

    def fingerprint(self, request: Request) -> str:
        is_task = request.task is not None
        if is_task not in self._fingerprints:
            setting, origin, program = self._setting, self._origin, self._program
            parts = [_SETUP, setting.kind, setting.name, str(origin.cwd.relative_to(origin.top))]
            parts += [program.choices(task=is_task), sorted(program.imposed.values())]
            if is_task:
                settings = [content.hex() for content in program.settings.values()]
                parts += [setting.config.permissions, settings, origin.digest]
            self._fingerprints[is_task] = digest(*parts)
        return self._fingerprints[is_task]

    def most_cost(self, request: Request) -> float | None:
        return self._program.most_cost(request)

    def start(self) -> None:
        self._setting.require_no_sandbox()
        if (found := shutil.which(self._program.command)) is None:
            raise MeasurementError(
                f"`{self._program.command}` is not on PATH, so {self.card.name} cannot be called. Install "
                f"{title_of(self._origin.agent)}, or choose another kind of model.",
                slug="no-program",
            )
        self._path = str(Path(found).absolute())
        self._program.check()
        self._seats = self._seats or Seats(self._origin)

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        assert self._seats, "start() comes first"
        for index, request in enumerate(requests):
            self._refuse_repeats(request)
            try:
                with self._seats.borrow(full=request.task is not None) as seat:
                    answer = self._ask(request, seat)
            except OSError as error:
                answer = NoReply(detail_of(f"it cannot be run in a scratch copy ({error})"), "fatal")
            deliver(index, answer)

    def close(self) -> None:
        self._runner.stop()
        if self._seats:
            self._seats.close()

    def _refuse_repeats(self, request: Request) -> None:
        for place, text in self._program.imposed.items():
            if rule := repeated(text, self._origin.rules | rules_in(file.text for file in request.pile)):
                raise InputError(
                    f'{place} cannot be kept from the agent, and it repeats the rule "{rule}", which would '
                    "then seem to have no effect. Keep one of the two, or use another kind of model.",
                    slug="wrong-pile",
                )

    def _ask(self, request: Request, seat: Seat) -> Answer:
        if seat.is_full or seat.pile != request.pile:
            place_pile(seat, request.pile, self._program.settings)
            commit_all(seat.copy.top, seat.copy.installed, self._runner)
            seat.pile = request.pile
            seat.copy.mark()
        call = self._program.invocation(request, seat)
        environment = seat.environment() | dict(call.environment)
        seconds = self._setting.config.timeout or _SECONDS[seat.is_full]
        prompt = seat.inward(call.prompt).encode(errors="replace")
        done = self._runner.run(
            [self._path, *call.arguments], prompt, seat.cwd, environment, seconds, call.watch
        )
        answer = self._program.read(done, request, seat)
        if isinstance(answer, NoReply):
            seat.pile = None
            if done.cut and answer.fault != "fatal":
                late = f"no answer came within {seconds:g} s (`timeout`)"
                return NoReply(late if done.cut == "timeout" else "it printed without end", cost=None)
            return replace(answer, detail=detail_of(seat.outward(answer.detail)))
        work = self._work(answer, request.task, seat, seconds) if request.task else None
        return replace(answer, text=masked(seat.outward(answer.text)), work=work)

    def _work(self, reply: Reply, task: Task, seat: Seat, seconds: float) -> Work:
        """The changes are taken first, so that those of the check are not put down to the agent."""
        changes = tuple(
            replace(change, added=change.added and masked(seat.outward(change.added)))
            for change in seat.copy.changes(seat.root)
        )
        status = None
        if task.check:
            environment = seat.environment() | {"PWD": str(seat.root)}
            done = self._runner.run(
                [*_QUIETLY, seat.inward(task.check)], b"", seat.root, environment, seconds
            )
            status = None if done.cut or done.status < 0 else done.status
        return Work(reply.work.calls if reply.work else (), changes, status)
