"""What every kind of model offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct

from rulerent.core.errors import InputError
from rulerent.core.plan import ModelCard, Price
from rulerent.core.reply import Answer
from rulerent.core.request import Request
from rulerent.project.config import config_file
from rulerent.project.model_config import ModelConfig
from rulerent.project.sandbox_demand import user_demands_sandbox
from rulerent.syntax.toml_tables import TomlFile

UNLIMITED = "Nothing limits the length of this model's answers, so the largest figures are no bound."
"""For the plan of a model that is not told `max_tokens`."""
Deliver = Callable[[int, Answer], None]
S = TypeVar("S", bound=Struct)


class Model(Protocol):
    """Making one costs nothing and needs no key, program or weights: stored replies are rescored offline."""

    @property
    def card(self) -> ModelCard: ...

    def fingerprint(self, request: Request) -> str:
        """All else that the reply depends on. A stored reply is used only under the same one."""

    def most_cost(self, request: Request) -> float | None:
        """Dollars that this call cannot exceed. None if no bound is known, which rules out --max-cost."""

    def start(self) -> None:
        """Runs once, after the user's yes. Raises InputError or MeasurementError if no call could work."""

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Makes one attempt at each, and delivers each answer with its index as soon as it has it.

        It never retries: the scheduler does, so that every attempt counts against the caps. It may run in
        `card.concurrency` threads at once. A RulerentError that it raises ends the run.
        """

    def close(self) -> None:
        """Makes running calls end soon, and frees what it holds. It may come without `start`, or twice."""


@dataclass(frozen=True)
class Setting:
    """What a kind of model is made from."""

    kind: str
    name: str
    """What follows the colon. It may be empty."""
    config: ModelConfig
    root: Path
    cwd: Path
    """Where an agent is started: the project, or a folder in it."""
    skip: tuple[str, ...] = ()
    """What a copy of the project leaves out."""

    @property
    def price(self) -> Price | None:
        """As the user gives it."""
        given = self.config.price
        return Price(given.input, given.output, given.cache_read, given.cache_write) if given else None

    def read_options(self, struct: type[S]) -> S:
        return TomlFile(f"`options` of {self.kind}:", "", self.config.options, "bad-config").convert(struct)

    def require_no_sandbox(self) -> None:
        """For a kind that runs a program. That needs the network and keys, which a sandbox denies."""
        if user_demands_sandbox():
            who, remedy = "RULERENT_SANDBOX", "unset the variable"
        elif (file := config_file(self.root)) and file.data.get("sandbox"):
            who, remedy = "`sandbox = true`", "move that key into each [[policy]]"
        else:
            return
        raise InputError(
            f"{who} demands the sandbox, and a model of the kind {self.kind}: runs a program outside it, so "
            f"nothing was run. Use an API or the local model, or {remedy}.",
            slug="sandbox-model",
        )

    def refuse(self, *keys: str) -> None:
        """Rejects the keys that this kind has no use for, since they would quietly do nothing."""
        for key in keys:
            if getattr(self.config, key) != getattr(ModelConfig(), key):
                message = f"`{key}` would have no effect on a model of the kind {self.kind}:. Remove it."
                raise InputError(message, slug="bad-config")
