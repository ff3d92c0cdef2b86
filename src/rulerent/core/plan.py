"""What a run on a model will cost, and what it did cost."""

from dataclasses import dataclass, field

from rulerent.core.reply import Usage


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    """Either costs as much as `input` where it is None."""

    def of(self, usage: Usage) -> float:
        read, write = (self.input if rate is None else rate for rate in (self.cache_read, self.cache_write))
        cached = usage.cache_read * read + usage.cache_write * write
        return (usage.input * self.input + cached + usage.output * self.output) / 1e6


@dataclass(frozen=True)
class ModelCard:
    """What can be said of a model without calling it."""

    name: str
    """As the user writes it: `openai:NAME`."""
    route: str
    """Where requests go, as a clause: "the API at api.openai.com, with the key in OPENAI_API_KEY"."""
    max_tokens: int
    """The longest answer to one probe."""
    family: str = "unknown"
    """For estimates of tokens."""
    price: Price | None = None
    foreign_host: str | None = None
    """A host that the project's own config chose, and that is neither loopback nor the provider's."""
    concurrency: int = 1
    """How many times `answer` may run at once."""
    batch: int = 1
    """How many requests one `answer` takes."""
    overhead: int = 0
    """Input tokens that each call adds: an agent's own prompt, say."""
    does_tasks: bool = False
    task_overhead: int = 0
    """In place of `overhead`, for each turn of a task."""
    task_notes: tuple[str, ...] = ()
    """Those that matter only where a probe is a task."""
    notes: tuple[str, ...] = ()
    """What else the user should know before saying yes, in whole sentences."""


@dataclass(frozen=True)
class Estimate:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In dollars, before prompt caching. None if a price is not known."""


@dataclass(frozen=True)
class Plan:
    subject: str
    """What is measured: "12 rules with 24 probes"."""
    models: tuple[ModelCard, ...]
    expected: Estimate
    largest: Estimate
    notes: tuple[str, ...] = ()
    max_calls: int | None = None
    max_cost: float | None = None
    stored: int = 0
    """Replies that this run has already found in the store. The estimates count them too."""
    warnings: tuple[str, ...] = ()
    """What the user might want to mend before paying."""


@dataclass(frozen=True)
class Spending:
    calls: int = 0
    """Those really made, retries included."""
    stored: int = 0
    """Replies that came from the store."""
    failed: int = 0
    """Requests that got no reply, even after retries."""
    usage: Usage = field(default_factory=Usage)
    cost: float | None = 0.0
    """In dollars, of this run's calls. None if it is not known."""
    cap: str | None = None
    """The cap that kept a request from being made: `max-calls` or `max-cost`."""
    answered_by: tuple[str, ...] = ()
    """The names under which the replies came."""
