"""`anthropic:NAME`: the Messages API."""

from dataclasses import replace
from typing import Any

from msgspec import Struct

from rulerent.core.plan import Price
from rulerent.core.reply import Answer, NoReply, Reply, Usage
from rulerent.core.request import Request
from rulerent.models.api.blocks import Block, blocks_of, text_of
from rulerent.models.api.connection import Connection
from rulerent.models.api.endpoint import Provider
from rulerent.models.api.model import ApiModel, Body, Count
from rulerent.models.model import Model, Setting

_TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
_PROVIDER = Provider(
    "anthropic", "api.anthropic.com", "", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY", _TOKEN_VARIABLE)
)
_FINISHED = frozenset(("end_turn", "stop_sequence"))
"""Not `refusal`: that is a filter, which stops the model in the middle of its own reply."""


class _Options(Struct, frozen=True, forbid_unknown_fields=True):
    """A closed list. Other fields can raise the price, or tell a gateway where to go."""

    thinking: dict[str, Any] | None = None
    output_config: dict[str, Any] | None = None
    top_p: float | None = None
    top_k: int | None = None


class _Usage(Struct):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _Message(Struct):
    content: list[Block]
    stop_reason: str
    usage: _Usage | None = None
    model: str | None = None


class _Counted(Struct):
    input_tokens: Count


class AnthropicModel(ApiModel):
    def __init__(self, setting: Setting) -> None:
        family = "claude" if "claude" in setting.name.lower() else "unknown"
        super().__init__(setting, _PROVIDER, setting.read_options(_Options), family)

    @property
    def marks_cache(self) -> bool:
        return True

    @property
    def path(self) -> str:
        """A server that speaks both APIs is often given with the /v1 that the other one needs."""
        return "/messages" if self.endpoint.url.endswith("/v1") else "/v1/messages"

    def limit(self, request: Request) -> int:
        budget = self.options.get("thinking", {}).get("budget_tokens")
        return super().limit(request) + (max(budget, 0) if isinstance(budget, int) else 0)

    def connect(self, key: str) -> Connection:
        import anthropic

        kind = "auth_token" if self.endpoint.key_variable == _TOKEN_VARIABLE else "api_key"
        return Connection(anthropic, anthropic.Anthropic, self.endpoint, self.timeout, {kind: key})

    def prompt(self, request: Request) -> Body:
        mark = {"cache_control": {"type": "ephemeral"}}
        system, user = blocks_of(request, self.messages(request), self.config.channel, mark)
        return {"messages": [{"role": "user", "content": user}]} | ({"system": system} if system else {})

    def call(self, connection: Connection, request: Request) -> Answer:
        body = self.settings() | {"max_tokens": self.limit(request)} | self.prompt(request)
        message = connection.post(self.path, body, _Message)
        if isinstance(message, NoReply):
            return message
        cut_off = message.stop_reason not in _FINISHED
        return Reply(text_of(message.content), cut_off, _usage(message.usage), model=message.model or "")


class AnthropicCounter(AnthropicModel):
    """Asks only how many tokens a request has. That is free, and the model writes nothing."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.card = replace(self.card, max_tokens=0, price=Price(0, 0), notes=("Counting tokens is free.",))

    def fingerprint(self, request: Request) -> str:
        return f"count {super().fingerprint(request)}"

    def most_cost(self, request: Request) -> float:
        return 0

    def call(self, connection: Connection, request: Request) -> Answer:
        body = {"model": self.name} | self.prompt(request)
        counted = connection.post(f"{self.path}/count_tokens", body, _Counted)
        return counted if isinstance(counted, NoReply) else Reply("", False, Usage(counted.input_tokens), 0.0)


def make(setting: Setting) -> Model:
    return AnthropicModel(setting)


def _usage(usage: _Usage | None) -> Usage | None:
    """Zeros stand for "not counted", and must not pass for "free"."""
    if usage is None or usage.output_tokens is None:
        return None
    cached = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    found = Usage(usage.input_tokens or 0, *cached, usage.output_tokens)
    return found if found.sent else None
