"""`openai:NAME`: Chat Completions, at OpenAI or on any compatible server."""

import hashlib
import re
from typing import Any, Literal

from msgspec import Struct, structs

from rulerent.core.reply import Answer, NoReply, Reply, Usage
from rulerent.core.request import Request
from rulerent.models.api.blocks import Block, blocks_of, text_of
from rulerent.models.api.connection import Connection
from rulerent.models.api.endpoint import Provider
from rulerent.models.api.faults import garbled
from rulerent.models.api.model import ApiModel, Body, Count
from rulerent.models.messages import pile_text
from rulerent.models.model import Model, Setting

_PROVIDER = Provider("openai", "api.openai.com", "/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",))
_OWN_NAME = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)|o\d(?:-|$)")
_FIRST_WITH_BREAKPOINTS = (5, 6)
_FINISHED = frozenset(("stop", "eos", "eos_token", "end_turn", "stop_sequence"))
_FAILED = frozenset(("", "error", "abort", "insufficient_system_resource"))


class _Options(Struct, frozen=True, forbid_unknown_fields=True):
    """A closed list. Other fields can raise the price, repeat a sample, or tell a gateway where to go."""

    limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None
    reasoning: dict[str, Any] | None = None
    thinking: dict[str, Any] | None = None
    enable_thinking: bool | None = None
    chat_template_kwargs: dict[str, Any] | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    repetition_penalty: float | None = None
    repeat_penalty: float | None = None


class _Cached(Struct):
    cached_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class _Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    prompt_tokens_details: _Cached | None = None


class _Message(Struct):
    content: str | list[Block] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    error: Any = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None
    model: str | None = None


class OpenAiModel(ApiModel):
    def __init__(self, setting: Setting) -> None:
        options = setting.read_options(_Options)
        self._own_name = _OWN_NAME.match(setting.name)
        family = "gpt" if self._own_name else "unknown"
        super().__init__(setting, _PROVIDER, structs.replace(options, limit_field=None), family)
        # OpenAI's newer models reject the old field, wherever they run. Many servers ignore the new one.
        is_openais = self.endpoint.is_providers or self._own_name
        self._limit_field = options.limit_field or ("max_completion_tokens" if is_openais else "max_tokens")

    @property
    def marks_cache(self) -> bool:
        """Left to itself, such a model caches the pile together with the ask, and so hardly ever hits."""
        if not (self.endpoint.is_providers and self._own_name):
            return False
        return tuple(map(int, self._own_name.groups("0"))) >= _FIRST_WITH_BREAKPOINTS

    def connect(self, key: str) -> Connection:
        import openai

        return Connection(openai, openai.OpenAI, self.endpoint, self.timeout, {"api_key": key})

    def body(self, request: Request) -> Body:
        messages = self.messages(request)
        body = self.settings() | {self._limit_field: self.limit(request)}
        # Not every server takes a list of parts.
        contents: tuple[Any, Any] = messages.system_text, messages.user_text
        if self.marks_cache:
            mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
            contents = blocks_of(request, messages, self.config.channel, mark)
            body["prompt_cache_options"] = {"mode": "explicit"}
        if self.endpoint.is_providers and request.reused:
            pile = pile_text(request.pile).encode(errors="replace")
            body["prompt_cache_key"] = f"rulerent-{hashlib.sha256(pile).hexdigest()[:32]}"
        roles = zip(("system", "user"), contents, strict=True)
        return body | {"messages": [{"role": role, "content": content} for role, content in roles if content]}

    def call(self, connection: Connection, request: Request) -> Answer:
        completion = connection.post("/chat/completions", self.body(request), _Completion)
        if isinstance(completion, NoReply):
            return completion
        if not completion.choices:
            return garbled("it has no choices")
        choice = completion.choices[0]
        reason = (choice.finish_reason or "").lower()
        if choice.error or reason in _FAILED:
            return garbled(str(choice.error or f"its finish_reason is {reason or 'missing'}"))
        text = text_of(choice.message.content) or choice.message.refusal or ""
        return Reply(text, reason not in _FINISHED, _usage(completion.usage), model=completion.model or "")


def make(setting: Setting) -> Model:
    return OpenAiModel(setting)


def _usage(usage: _Usage | None) -> Usage | None:
    """Zeros stand for "not counted", and must not pass for "free"."""
    if usage is None or not usage.prompt_tokens or usage.completion_tokens is None:
        return None
    sent, cached = usage.prompt_tokens, usage.prompt_tokens_details or _Cached()
    read = min(cached.cached_tokens or 0, sent)
    written = min(cached.cache_write_tokens or 0, sent - read)
    # Some servers count thinking only in the total.
    output = max(usage.completion_tokens, (usage.total_tokens or 0) - sent)
    return Usage(sent - read - written, read, written, output)
