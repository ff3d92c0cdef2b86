"""The `options` of a local model."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rulerent.project.model_config import Text


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    device: Text = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    """`auto` is float32 on a CPU, where most have no fast way with the others, and else the model's own."""
    revision: Text | None = None
    top_p: Annotated[float, Meta(gt=0, le=1)] = 0.9
    cache_gb: Annotated[float, Meta(gt=0, le=1024)] = 3
    """For the keys and values of texts that were read before. One request gets what it needs regardless."""
