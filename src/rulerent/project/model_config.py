"""Which model answers, and how it is called."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Text = Annotated[str, Meta(min_length=1)]
Dollars = Annotated[float, Meta(ge=0, le=1e6)]


class PriceConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """Dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ModelConfig(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Where a value is None, the kind of model chooses."""

    model: Text | None = None
    base_url: Text | None = None
    channel: Literal["user", "system"] = "user"
    """Where the pile goes."""
    max_tokens: Annotated[int, Meta(ge=1, le=200_000)] | None = None
    """For the answer to one probe."""
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    concurrency: Annotated[int, Meta(ge=1, le=256)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] | None = None
    price: PriceConfig | None = None
    permissions: Literal["project", "accept-edits", "bypass"] = "project"
    """What an agent may do in a task."""
    options: dict[str, Any] = {}
    """Those of one kind of model, which reads them with `read_options`."""
