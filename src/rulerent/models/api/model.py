"""What the two APIs have in common."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from rulerent.core.digest import digest
from rulerent.core.errors import InputError
from rulerent.core.plan import ModelCard
from rulerent.core.reply import Answer, NoReply, Reply
from rulerent.core.request import Request
from rulerent.models.api.connection import Connection
from rulerent.models.api.endpoint import Endpoint, Provider
from rulerent.models.excuses import excuse_in
from rulerent.models.messages import LAYOUT, Messages, messages_of
from rulerent.models.model import Deliver, Setting
from rulerent.models.prices import Tariff, listed_tariff
from rulerent.models.secrets import detail_of, masked
from rulerent.tokens.estimate import estimate

Count = Annotated[int, Meta(ge=0, le=10**9)]
Body = dict[str, Any]

_MAX_TOKENS = 2048
"""Far more than a probe's answer needs, since a model that thinks pays for its thoughts from it."""
_MOST_BY_DEFAULT = 16_000
"""For a packed call. Several models reject a higher limit."""
_CONCURRENCY = 4
_TIMEOUT = 300
_CACHE_PREMIUM = 1.25
_WINDOWS = tuple(2**power for power in range(11, 19))
_THOUGHTS = re.compile(r"\s*<think>.*?(?:</think>|\Z)|(?:(?!<think>).)*?^</think>$", re.DOTALL | re.MULTILINE)
"""The second form comes from a chat template that writes the opening tag itself. `<thinking>` is left in,
since a rule may ask for it."""


class ApiModel(ABC):
    def __init__(self, setting: Setting, provider: Provider, options: Struct, family: str) -> None:
        if not setting.name:
            message = f"`{setting.kind}:` names no model. Write it as {setting.kind}:NAME."
            raise InputError(message, slug="unknown-model")
        setting.refuse("permissions")
        self.name, self.config = setting.name, setting.config
        self.endpoint = Endpoint(provider, self.config.base_url)
        self.timeout = self.config.timeout or _TIMEOUT
        self.options = _given(options)
        self._tariff = self._find_tariff(setting, provider)
        self._connection: Connection | None = None
        self.card = ModelCard(
            name=f"{setting.kind}:{setting.name}",
            route=self.endpoint.route,
            max_tokens=self.limit(Request((), "")),
            family=family,
            price=self._tariff.price if self._tariff else None,
            foreign_host=self.endpoint.host if self.endpoint.is_foreign else None,
            concurrency=self.config.concurrency or _CONCURRENCY,
            notes=tuple(self._notes()),
        )

    @abstractmethod
    def connect(self, key: str) -> Connection: ...

    @abstractmethod
    def call(self, connection: Connection, request: Request) -> Answer:
        """Its text is as the server sent it."""

    @property
    @abstractmethod
    def marks_cache(self) -> bool:
        """Whether a request says what to cache, and pays more for that."""

    def limit(self, request: Request) -> int:
        if self.config.max_tokens:
            return self.config.max_tokens * request.answers
        return min(_MAX_TOKENS * request.answers, _MOST_BY_DEFAULT)

    def messages(self, request: Request) -> Messages:
        """Half a character, from a file name say, could not be sent."""
        found = messages_of(request, self.config.channel)
        return Messages(tuple(map(_whole, found.system)), tuple(map(_whole, found.user)))

    def settings(self) -> Body:
        """Some models reject any temperature, so none is sent unasked."""
        temperature = self.config.temperature
        return (
            {"model": self.name}
            | self.options
            | ({} if temperature is None else {"temperature": temperature})
        )

    def fingerprint(self, request: Request) -> str:
        parts = self.card.name, self.endpoint.identity, LAYOUT, self.config.channel, self.limit(request)
        return digest(*parts, self.settings())

    def most_cost(self, request: Request) -> float | None:
        if self._tariff is None:
            return None
        return self._tariff.most(self.messages(request).most_tokens, self.limit(request))

    def start(self) -> None:
        self._connection = self.connect(self.endpoint.key())

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        assert self._connection
        for index, request in enumerate(requests):
            answer = self.call(self._connection, request)
            # The provider itself neither cuts a prompt nor wraps an agent, so these could only err there.
            if isinstance(answer, Reply) and not self.endpoint.is_providers:
                text = masked(answer.text, self.endpoint.secrets)
                answer = self._overflow(request, answer) or excuse_in(text, request.ask) or answer
            if isinstance(answer, NoReply):
                deliver(index, replace(answer, detail=detail_of(answer.detail, self.endpoint.secrets)))
            else:
                deliver(index, self._finished(request, answer))

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _finished(self, request: Request, reply: Reply) -> Reply:
        thoughts = _THOUGHTS.match(reply.text)
        text = reply.text[thoughts.end() if thoughts else 0 :].strip()
        usage, cost, secrets = reply.usage, reply.cost, self.endpoint.secrets
        if cost is None and usage and self._tariff:
            cost = self._tariff.at(usage.sent).of(usage)
        return Reply(
            masked(_whole(text), secrets),
            # Some servers say `stop` even at the limit.
            reply.cut_off or (usage is not None and usage.output == self.limit(request)),
            usage,
            cost,
            masked(_whole(reply.model), secrets),
        )

    def _overflow(self, request: Request, reply: Reply) -> NoReply | None:
        """Some servers quietly cut a prompt down to their window. The rules they drop would seem useless."""
        if reply.usage is None or all(abs(reply.usage.sent - window) > 8 for window in _WINDOWS):
            return None
        messages = self.messages(request)
        least = estimate(messages.system_text + messages.user_text, "unknown").low
        if reply.usage.sent >= least:
            return None
        detail = f"it read {reply.usage.sent:,} tokens of {least:,} or more; give the server a larger context"
        return NoReply(detail, "fatal", cost=None)

    def _find_tariff(self, setting: Setting, provider: Provider) -> Tariff | None:
        if (price := setting.price) is None:
            return listed_tariff(provider.id, self.name) if self.endpoint.is_providers else None
        if price.cache_write is None and self.marks_cache:
            price = replace(price, cache_write=price.input * _CACHE_PREMIUM)
        return Tariff(price, "the `price` in the config")

    def _notes(self) -> Iterator[str]:
        if self._tariff:
            price = self._tariff.price
            rates = f"${price.input:g} in and ${price.output:g} out for a million tokens"
            yield f"The cost rests on {self._tariff.source}: {rates}. A model that thinks writes more."


def _given(options: Struct) -> Body:
    given = {name: value for name, value in structs.asdict(options).items() if value is not None}
    try:
        json.dumps(given, allow_nan=False)
    except (TypeError, ValueError):
        message = "`options` holds a date, inf or nan, which JSON cannot carry. Correct the value."
        raise InputError(message, slug="bad-config") from None
    return given


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
