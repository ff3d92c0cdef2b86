"""Reads the [prose] table of rulerent.toml."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, structs

from rulerent.project.config import Config, config_file
from rulerent.project.model_config import ModelConfig, Text
from rulerent.syntax.prose.rule import Grain
from rulerent.syntax.toml_tables import TomlFile

MOST_PACKED = 10
AnyAgent = Literal["claude-code", "codex", "gemini", "cursor", "copilot"]


class ProseConfig(ModelConfig, frozen=True, forbid_unknown_fields=True, kw_only=True):
    files: tuple[Text, ...] = ()
    probes: tuple[Text, ...] = ()
    """Files or globs. Empty for probes.toml."""
    keep: tuple[Text, ...] = ()
    agent: AnyAgent | None = None
    split: Grain = "rule"
    alpha: Annotated[float, Meta(gt=0, le=0.25)] = 0.05
    margin: Annotated[float, Meta(ge=0.01, le=0.5)] = 0.2
    max_pairs: Annotated[int, Meta(ge=1, le=10_000)] = 60
    pack: Annotated[int, Meta(ge=1, le=MOST_PACKED)] = 1


def read_prose_config(root: Path, model: str | None = None) -> ProseConfig:
    """The defaults, where there is no such table. `model` takes the place of the configured one."""
    file = config_file(root)
    config = _prose_table(file) if file else ProseConfig()
    return config if model is None else with_model(config, model)


def _prose_table(file: TomlFile) -> ProseConfig:
    # A slip in a policy does not stop the prose, but a mistyped [prose] must not pass for none.
    top = {
        key: value
        for key, value in file.data.items()
        if key == "prose" or key not in Config.__struct_fields__
    }
    table = dict(file.convert(Config, table=top).prose)
    table |= {key: [table[key]] for key in ("files", "probes", "keep") if isinstance(table.get(key), str)}
    return file.convert(ProseConfig, "prose", table=table)


def with_model(config: ProseConfig, model: str) -> ProseConfig:
    """What was set for another model stays behind: a price, or a host that would get the wrong key."""
    if config.model in (None, model):
        return structs.replace(config, model=model)
    if str(config.model).partition(":")[0] == model.partition(":")[0]:
        return structs.replace(config, model=model, price=None)
    defaults = structs.asdict(ModelConfig())
    return structs.replace(config, **defaults | {"model": model})
