"""The model `codex:`."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from rulerent.agents.codex.config import read_config
from rulerent.agents.loading import lookup
from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.plan import ModelCard
from rulerent.core.reply import Answer
from rulerent.core.request import Request
from rulerent.models.agent.codex_calls import LOG_LEVELS
from rulerent.models.agent.codex_home import furnish_home, keep_login, transcript_in
from rulerent.models.agent.codex_output import Retries, read_answer
from rulerent.models.agent.codex_settings import CodexSettings
from rulerent.models.agent.model import AgentModel
from rulerent.models.agent.origin import Origin
from rulerent.models.agent.program import Invocation
from rulerent.models.agent.seat import Seat
from rulerent.models.agent.servers import identity_of, place_of
from rulerent.models.model import Model, Setting
from rulerent.models.prices import listed_tariff
from rulerent.project.model_config import Text
from rulerent.workspace.process import Finished

_SHAPING_KEYS = ("model", "model_provider", "model_reasoning_effort", "model_verbosity", "personality")
_KEYS = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY")
_SANDBOXES = {
    "read-only": "In a task, Codex may change nothing: the project's config makes its sandbox read-only.",
    "workspace-write": "In a task, Codex may write only in a copy of the project. It gets no approval.",
    "danger-full-access": "In a task, the sandbox is BYPASSED: Codex may run anything here, as you.",
}
_OWN_PROMPT, _OWN_PROMPT_WITH_TOOLS = 8_400, 9_900


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    effort: Text | None = None


class Codex:
    command = "codex"

    def __init__(self, setting: Setting, origin: Origin) -> None:
        self._setting, self._origin = setting, origin
        self._options = setting.read_options(Options)
        self._settings = CodexSettings(origin, self._options.effort)
        self._home = origin.launch.codex_dir.absolute()

    @property
    def card(self) -> ModelCard:
        setting = self._setting
        tariff = listed_tariff("openai", setting.name) if setting.name and not self._settings.url else None
        where = (
            place_of(self._settings.url)
            if self._settings.url
            else self._settings.provider.replace("openai", "OpenAI")
        )
        unboxed = "A task's check, and what Codex's rules allow, run as you with no sandbox. No hook runs."
        return ModelCard(
            name=f"{setting.kind}:{setting.name}",
            route=f"your `codex` program, with your login, which calls {where}",
            max_tokens=2048,
            family="gpt",
            price=setting.price or (tariff.price if tariff else None),
            overhead=_OWN_PROMPT,
            task_overhead=_OWN_PROMPT_WITH_TOOLS,
            task_notes=(_SANDBOXES[self._sandbox], unboxed),
        )

    @property
    def settings(self) -> Mapping[Path, bytes]:
        return self._settings.files

    @property
    def imposed(self) -> Mapping[str, str]:
        return self._settings.imposed

    def choices(self, *, task: bool) -> object:
        found = [
            *map(self._settings.value, _SHAPING_KEYS),
            identity_of(self._settings.url),
            self._options.effort,
        ]
        if task:
            found += [
                self._sandbox,
                self._settings.value("approval_policy"),
                self._settings.value("sandbox_workspace_write"),
            ]
            found += [lookup.read_text(path) for path in sorted(self._home.glob("rules/*.rules"))]
        return found

    def most_cost(self, request: Request) -> float | None:
        """Codex has no limit on what one run may spend."""
        return None

    def check(self) -> None:
        if read_config(self._origin.launch).trust == "untrusted":
            message = "Your Codex config marks this project as untrusted, so Codex loads none of its files."
            raise InputError(f"{message} Trust it, or use another kind of model.", slug="wrong-pile")
        has_login = any(lookup.exists(self._home / name) for name in ("auth.json", ".env"))
        if self._settings.provider == "openai" and not (
            self._settings.url or has_login or any(map(os.environ.get, _KEYS))
        ):
            raise MeasurementError(
                f"Codex is not logged in: there is no {self._home / 'auth.json'}, and a login in the keyring "
                "cannot be used. Run `codex login -c cli_auth_credentials_store=file`, or set CODEX_API_KEY.",
                slug="model-error",
            )

    def invocation(self, request: Request, seat: Seat) -> Invocation:
        home = seat.private / "codex"
        furnish_home(self._home, home)
        arguments = ["exec", "--json", "--sandbox", self._sandbox if request.task else "read-only"]
        arguments += ["--model", self._setting.name] if self._setting.name else []
        arguments += self._settings.arguments(request, seat)
        variables = {"CODEX_HOME": str(home), "CODEX_SQLITE_HOME": str(home), "RUST_LOG": LOG_LEVELS}
        return Invocation([*arguments, "-"], variables, request.ask, Retries().are_in_vain)

    def read(self, done: Finished, request: Request, seat: Seat) -> Answer:
        keep_login(self._home, seat.private / "codex")
        return read_answer(done, transcript_in(seat.private / "codex"), request, seat)

    @property
    def _sandbox(self) -> str:
        """The project's config may narrow it. Only rulerent's may lift it."""
        permissions = self._setting.config.permissions
        if permissions == "bypass":
            return "danger-full-access"
        is_narrowed = permissions == "project" and self._settings.project.sandbox_mode == "read-only"
        return "read-only" if is_narrowed else "workspace-write"


def make(setting: Setting) -> Model:
    setting.refuse("base_url", "channel", "temperature", "max_tokens")
    origin = Origin(setting)
    return AgentModel(setting, origin, Codex(setting, origin))
