"""The model `claude-code:`."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rulerent.agents.loading import load_pile
from rulerent.core.errors import InputError
from rulerent.core.pile import Loads, Scope
from rulerent.core.plan import ModelCard, Price
from rulerent.core.reply import Answer, NoReply
from rulerent.core.request import Request
from rulerent.models.agent.claude_output import hook_output, is_in_vain, read_answer
from rulerent.models.agent.claude_plan import foreign_host, route, task_notes, text_notes
from rulerent.models.agent.claude_settings import ClaudeSettings
from rulerent.models.agent.model import AgentModel
from rulerent.models.agent.origin import Origin
from rulerent.models.agent.program import Invocation
from rulerent.models.agent.repeats import repeated
from rulerent.models.agent.seat import Seat
from rulerent.models.agent.servers import identity_of
from rulerent.models.model import Model, Setting
from rulerent.models.prices import listed_tariff, most_of
from rulerent.workspace.process import Finished

_ALWAYS = "--print --output-format stream-json --verbose --no-session-persistence --strict-mcp-config"
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "DISABLE_AUTOUPDATER": "1",
    # Any of these, left over from the user's shell, would drop the pile or add to it.
    "CLAUDE_CODE_SIMPLE": "",
    "CLAUDE_CODE_SAFE_MODE": "",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "",
    "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "",
}
_SHAPING_KEYS = ("model", "effortLevel", "alwaysThinkingEnabled", "language", "agent", "modelOverrides")
_SHAPING_VARIABLES = (
    *("ANTHROPIC_MODEL", "MAX_THINKING_TOKENS", "CLAUDE_CODE_EFFORT_LEVEL"),
    *(f"ANTHROPIC_DEFAULT_{name}_MODEL" for name in ("OPUS", "SONNET", "HAIKU")),
)
_MENTION_OF_OUTSIDE = re.compile(r"""@"?[~/]|@\S*\.\.|@"[^"]*\.\.""")
_EVERYTHING = re.compile(r"(?:Bash|PowerShell|[^(]*\*[^(]*)(?:\([\s*:]*\))?")
_OWN_PROMPT, _OWN_PROMPT_WITH_TOOLS = 3_200, 19_000
_MOST_OWN_PROMPT, _MOST_OUTPUT, _MOST_PIECES = 50_000, 128_000, 4
_DEAREST = 2
"""Times the price: so much may be asked for a long prompt, or for an hour in the cache."""


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    allow: tuple[str, ...] = ()
    max_turns: Annotated[int, Meta(ge=1)] = 30
    max_budget_usd: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None


class ClaudeCode:
    command = "claude"

    def __init__(self, setting: Setting, origin: Origin) -> None:
        self._setting, self._origin = setting, origin
        self._options = setting.read_options(Options)
        self._settings = ClaudeSettings(origin)
        wide = [rule for rule in self._options.allow if _EVERYTHING.fullmatch(rule.strip())]
        if wide and setting.config.permissions != "bypass":
            message = (
                f'`allow` has {wide[0]}, which lets anything run. Narrow it, or set permissions = "bypass".'
            )
            raise InputError(message, slug="bad-config")

    @property
    def card(self) -> ModelCard:
        setting, settings = self._setting, self._settings
        return ModelCard(
            name=f"{setting.kind}:{setting.name}",
            route=route(settings),
            max_tokens=setting.config.max_tokens or 2048,
            family="claude",
            price=self._price,
            foreign_host=foreign_host(settings),
            overhead=_OWN_PROMPT,
            task_overhead=_OWN_PROMPT_WITH_TOOLS,
            notes=tuple(text_notes(settings)),
            task_notes=tuple(task_notes(settings, self._mode, self._options.allow)),
        )

    @cached_property
    def settings(self) -> Mapping[Path, bytes]:
        own = (file for file in self._settings.own if file.path.is_relative_to(self._origin.top))
        return {file.path: file.text.encode() for file in own}

    @cached_property
    def imposed(self) -> Mapping[str, str]:
        files = load_pile(self._origin.launch, "claude-code").files
        managed = (file for file in files if file.scope is Scope.MANAGED and file.loads is not Loads.NEVER)
        return {file.shown: file.text for file in managed if not file.kind.listed}

    def choices(self, *, task: bool) -> object:
        settings, options = self._settings, self._options
        found = [*map(settings.value, _SHAPING_KEYS), *map(settings.variable, _SHAPING_VARIABLES)]
        found.append(identity_of(settings.variable("ANTHROPIC_BASE_URL")))
        found += [self._setting.config.max_tokens, options.effort, options.max_budget_usd]
        if task:
            found += [options.allow, options.max_turns]
            found += [(file.permissions, file.document.get("hooks")) for file in settings.files]
        return found

    def most_cost(self, request: Request) -> float | None:
        """The budget is checked after each request, so one whole request may come on top of it.

        A task has no such bound: its requests grow, and subagents make several at once.
        """
        price, budget = self._price, self._options.max_budget_usd
        if price is None or budget is None or request.task:
            return None
        written = self._max_tokens(request) or _MOST_OUTPUT
        texts = (request.ask, request.system, *self.imposed.values(), *(file.source for file in request.pile))
        sent = _MOST_OWN_PROMPT + len("".join(texts).encode(errors="replace")) + (_MOST_PIECES - 1) * written
        return budget + _DEAREST * most_of(price, sent, written)

    def check(self) -> None:
        """A missing login shows at the first call, which costs nothing."""

    def invocation(self, request: Request, seat: Seat) -> Invocation:
        # One retry lets it renew an expired login. A task has more to lose.
        variables = _VARIABLES | {"CLAUDE_CODE_MAX_RETRIES": "2" if request.task else "1"}
        # It attaches any file that a probe names as `@path`. To stop that costs a task its list of skills.
        if not request.task or _MENTION_OF_OUTSIDE.search(request.ask):
            variables["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"
        if limit := self._max_tokens(request):
            variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(limit)
        document = self._settings.document(seat, variables, self._options.allow)
        (seat.private / "settings.json").write_text(json.dumps(document))
        (seat.private / "system.txt").write_bytes(request.system.encode(errors="replace"))
        # A slash at the very start would call one of its own commands.
        prompt = f" {request.ask}" if request.ask.startswith("/") else request.ask
        return Invocation([*_ALWAYS.split(), *self._arguments(request, seat)], variables, prompt, is_in_vain)

    def read(self, done: Finished, request: Request, seat: Seat) -> Answer:
        if printed := hook_output(done):
            kept = "\n".join(file.text for file in request.pile)
            gone = (rule for rule in self._origin.rules if not repeated(kept, [rule]))
            if rule := repeated(printed, gone):
                detail = f'a hook gave it the rule "{rule}", which was taken out. Make the hook read the file'
                return NoReply(f"{detail} from $CLAUDE_PROJECT_DIR, or turn it off", "fatal", cost=None)
        return read_answer(done, seat)

    @cached_property
    def _price(self) -> Price | None:
        name = self._setting.name
        tariff = listed_tariff("anthropic", name) if name and not self._setting.price else None
        return tariff.price if tariff else self._setting.price

    @property
    def _mode(self) -> str:
        own = "acceptEdits" if self._settings.accepts_edits else "default"
        modes = {"project": own, "accept-edits": "acceptEdits", "bypass": "bypassPermissions"}
        return modes[self._setting.config.permissions]

    def _max_tokens(self, request: Request) -> int:
        return (self._setting.config.max_tokens or 0) * request.answers

    def _arguments(self, request: Request, seat: Seat) -> Iterator[str]:
        values = {
            "--settings": seat.private / "settings.json",
            "--permission-mode": self._mode if request.task else "default",
            "--append-system-prompt-file": request.system and seat.private / "system.txt",
            "--model": self._setting.name,
            "--effort": self._options.effort,
            "--max-budget-usd": self._options.max_budget_usd,
            "--max-turns": request.task and self._options.max_turns,
        }
        for flag, value in values.items():
            yield from (flag, str(value)) if value else ()
        yield from ["--include-hook-events"] if request.task else ["--disable-slash-commands", "--tools", ""]


def make(setting: Setting) -> Model:
    setting.refuse("base_url", "channel", "temperature")
    origin = Origin(setting)
    return AgentModel(setting, origin, ClaudeCode(setting, origin))
