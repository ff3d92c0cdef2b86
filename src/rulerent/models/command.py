"""`command:PROGRAM ARGS`: any program that reads a prompt and prints a reply."""

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.plan import ModelCard
from rulerent.core.reply import Answer, Fault, NoReply, Reply, Usage
from rulerent.core.request import Request
from rulerent.models.command_line import CommandLine
from rulerent.models.excuses import excuse_in
from rulerent.models.messages import LAYOUT, messages_of
from rulerent.models.model import UNLIMITED, Deliver, Model, Setting
from rulerent.models.prices import most_of
from rulerent.models.secrets import detail_of, masked
from rulerent.workspace.process import Finished, Runner
from rulerent.workspace.temporary import temporary_folder

_MAX_TOKENS = 1024
_TIMEOUT = 300
_FAULTS: dict[int, Fault] = {75: "passing", 126: "fatal", 127: "fatal"}
"""By exit status. 75 is EX_TEMPFAIL."""

_Count = Annotated[int, Meta(ge=0)]


class _Options(Struct, frozen=True, forbid_unknown_fields=True):
    json: bool = False


class _Usage(Struct, forbid_unknown_fields=True):
    input: _Count
    output: _Count
    cache_read: _Count = 0
    cache_write: _Count = 0


class _Output(Struct, forbid_unknown_fields=True):
    text: str
    cut_off: bool = False
    usage: _Usage | None = None
    cost: Annotated[float, Meta(ge=0)] | None = None
    model: str = ""


class CommandModel:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._config = setting, setting.config
        self._speaks_json = setting.read_options(_Options).json
        setting.refuse("base_url", "permissions")
        if not self._speaks_json:
            setting.refuse("channel", "max_tokens", "temperature")
        self._line = CommandLine(setting.name, setting.root)
        self._runner = Runner()
        self._stack = ExitStack()
        self._scratch: Path | None = None
        self.card = ModelCard(
            name=masked(f"command:{setting.name}"),
            route="this command, run on this machine with your environment",
            max_tokens=self._config.max_tokens or _MAX_TOKENS,
            price=setting.price,
            concurrency=self._config.concurrency or 1,
            notes=() if self._speaks_json else (UNLIMITED,),
        )

    def fingerprint(self, request: Request) -> str:
        return self._fingerprint

    def most_cost(self, request: Request) -> float | None:
        price = self.card.price
        if price is None:
            return None
        sent = messages_of(request, self._config.channel).most_tokens
        most = most_of(price, sent, self.card.max_tokens * request.answers)
        # In plain text, the command is told of no limit.
        return most if self._speaks_json or most == 0 else None

    def start(self) -> None:
        self._setting.require_no_sandbox()
        program = self._line.argv[0]
        if shutil.which(program) is None:
            message = f"{masked(program)} is not a program that can be run. Install it, or correct `model`."
            raise MeasurementError(message, slug="no-program")
        if Path(tempfile.gettempdir()).resolve().is_relative_to(self._setting.root.resolve()):
            raise InputError(
                "The temporary folder lies inside the project, where a command could find the pile with no "
                "rule taken out. Set TMPDIR to a folder outside it.",
                slug="bad-config",
            )
        self._scratch = self._stack.enter_context(temporary_folder())

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        for index, request in enumerate(requests):
            self._line.refuse_pile(request.pile)
            self._line.refuse_edits()
            deliver(index, self._call(request))

    def close(self) -> None:
        with self._stack:
            self._runner.stop()

    @cached_property
    def _fingerprint(self) -> str:
        config = self._config
        settings = self._speaks_json, config.channel, self.card.max_tokens, config.temperature
        return json.dumps([self.card.name, LAYOUT, *settings, self._line.digests])

    def _call(self, request: Request) -> Answer:
        timeout = self._config.timeout or _TIMEOUT
        # An empty folder: a command that is itself an agent would load the project's own pile.
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            place = {"PWD": str(folder), "OLDPWD": str(folder), "RULERENT_PROJECT": str(self._setting.root)}
            prompt = self._prompt(request).encode(errors="replace")
            try:
                done = self._runner.run(self._line.argv, prompt, folder, os.environ | place, timeout)
            except OSError as error:
                return NoReply(f"it cannot be started ({error.strerror})", "fatal")
        if done.cut == "timeout":
            return NoReply(f"it did not end within {timeout:g} s; `timeout` sets that limit", cost=None)
        if done.cut:
            return NoReply("it printed more than any reply can hold", cost=None)
        if done.status:
            return _failure(done)
        if not done.stdout.strip() and done.stderr.strip():
            return NoReply(f"it printed no reply: {_last_words(done)}", cost=None)
        if excuse := excuse_in(done.stdout, request.ask):
            return excuse
        return _parsed(done.stdout, request) if self._speaks_json else Reply(masked(done.stdout).strip())

    def _prompt(self, request: Request) -> str:
        messages = messages_of(request, self._config.channel)
        if not self._speaks_json:
            return "\n\n".join((*messages.system, *messages.user)) + "\n"
        document = {
            "system": messages.system_text,
            "user": messages.user_text,
            "max_tokens": self.card.max_tokens * request.answers,
            "temperature": self._config.temperature,
            "seed": request.seed % 2**31,
        }
        return json.dumps(document) + "\n"


def make(setting: Setting) -> Model:
    return CommandModel(setting)


def _failure(done: Finished) -> NoReply:
    ended = f"it was ended by signal {-done.status}" if done.status < 0 else f"it exited with {done.status}"
    said = _last_words(done)
    return NoReply(f"{ended}: {said}" if said else ended, _FAULTS.get(done.status, "call"), cost=None)


def _last_words(done: Finished) -> str:
    """The cause stands at the end of a traceback."""
    return detail_of(masked(done.stderr.strip() or done.stdout)[-250:])


def _parsed(stdout: str, request: Request) -> Answer:
    try:
        output = msgspec.json.decode(stdout, type=_Output)
    except (msgspec.DecodeError, RecursionError) as error:
        return NoReply(detail_of(f'it did not print a JSON object with "text" ({error})'), cost=None)
    if excuse := excuse_in(output.text, request.ask):
        return excuse
    usage = Usage(**msgspec.structs.asdict(output.usage)) if output.usage else None
    return Reply(masked(output.text).strip(), output.cut_off, usage, output.cost, masked(output.model))
