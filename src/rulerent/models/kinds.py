"""The kinds of model. Each module has `make(setting) -> Model`, and is loaded only when it is named."""

from importlib import import_module
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.models.model import Model, Setting
from rulerent.project.model_config import ModelConfig

_MODULES = {
    "anthropic": "api.anthropic",
    "openai": "api.openai",
    "claude-code": "agent.claude_code",
    "codex": "agent.codex",
    "local": "local.model",
    "command": "command",
}
_KINDS = ", ".join(f"{kind}:" for kind in _MODULES)


def make_model(config: ModelConfig, root: Path, cwd: Path | None = None, skip: tuple[str, ...] = ()) -> Model:
    if config.model is None:
        message = (
            f"No model is named. Give --model, or `model` under [prose]. It starts with one of {_KINDS}. "
            "`rulerent demo --prose` shows a sweep on a local one, which needs no key."
        )
        raise InputError(message, slug="no-model")
    kind, _, name = config.model.partition(":")
    if kind not in _MODULES:
        hint = did_you_mean(kind, _MODULES, "`{}:`")
        message = f"{config.model!r} names no kind of model.{hint} Start it with one of {_KINDS}."
        raise InputError(message, slug="unknown-model")
    setting = Setting(kind, name.strip(), config, root, cwd or root, skip)
    model: Model = import_module(f"rulerent.models.{_MODULES[kind]}").make(setting)
    return model
