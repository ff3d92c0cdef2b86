"""Loads a model's files, and chooses the engine that suits it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from rulerent.core.errors import InputError, MeasurementError
from rulerent.models.local.chat import Chat
from rulerent.models.local.engine import Engine
from rulerent.models.local.linear import pack_linears
from rulerent.models.local.network import SlotNetwork, suits_slots
from rulerent.models.local.options import Options
from rulerent.models.local.plain_engine import PlainEngine
from rulerent.models.local.sampling import Sampling
from rulerent.models.local.source import Source
from rulerent.models.local.tree_engine import TreeEngine


@dataclass(frozen=True)
class Loaded:
    name: str
    """With the commit, for a model from the hub."""
    chat: Chat
    engine: Engine


def load(source: Source, options: Options, sampling: Sampling) -> Loaded:
    transformers.logging.set_verbosity_error()
    if not (sys.stderr and sys.stderr.isatty()):
        transformers.logging.disable_progress_bar()
    device = _device(options.device)
    tokenizer = _read(transformers.AutoTokenizer, source, options)
    if not tokenizer.chat_template:
        message = (
            f"{source.name} has no chat template, so it cannot be asked. Name an instruction-tuned model."
        )
        raise InputError(message, slug="bad-model")
    model = _weights(source, options)
    chat = Chat(source.name, tokenizer, model)
    return Loaded(_exact_name(source, options), chat, _engine(model, device, options, sampling, chat.stops))


def _engine(model: Any, device: Any, options: Options, sampling: Sampling, stops: frozenset[int]) -> Engine:
    if device.type == "cpu" and options.dtype in ("auto", "float32"):
        # Other families may reach for the weights of their linear layers.
        if suits_slots(model.config):
            pack_linears(model)
        model.float()
    model.to(device)
    if suits_slots(model.config):
        network = SlotNetwork(model)
        return TreeEngine(network, sampling, stops, int(options.cache_gb * 1e9 / network.slot_bytes))
    if model._supports_sdpa:
        model.set_attn_implementation("sdpa")
    return PlainEngine(model, sampling, stops)


def _exact_name(source: Source, options: Options) -> str:
    """A branch on the hub can move, and a report warns of stored replies that came under two names."""
    if source.folder:
        return source.name
    config = transformers.utils.cached_file(
        source.name, "config.json", revision=options.revision, local_files_only=True
    )
    return f"{source.name}@{Path(config).parent.name[:12]}"


def _device(name: str) -> Any:
    if name == "auto":
        found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        name = next(kind for kind, is_there in found.items() if is_there)
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # Each backend has its own.
        message = f"The device {name!r} cannot be used ({_gist(error)}). Set `device` to cpu, or remove it."
        raise InputError(message, slug="bad-config") from None
    return torch.device(name)


def _weights(source: Source, options: Options) -> Any:
    model, report = _read(
        transformers.AutoModelForCausalLM,
        source,
        options,
        dtype=options.dtype,
        # The other format is a pickle, and a model's config may name an attention that is fetched as code.
        use_safetensors=True,
        attn_implementation="eager",
        output_loading_info=True,
    )
    if missing := sorted(report["missing_keys"]):
        message = (
            f"{source.name} lacks weights, such as {missing[0]}, so it would answer at random. Name another."
        )
        raise InputError(message, slug="bad-model")
    return model


def _read(kind: Any, source: Source, options: Options, **more: Any) -> Any:
    try:
        return kind.from_pretrained(
            source.location, revision=options.revision, trust_remote_code=False, **more
        )
    except Exception as error:  # The hub, the parsers and torch raise types of their own.
        raise MeasurementError(
            f"{source.name} cannot be loaded: {_gist(error)}. It must be a causal chat model that needs no "
            "code of its own, with safetensors weights, in a folder or on a hub that can be reached.",
            slug="model-error",
        ) from None


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300].rstrip(". ") or type(error).__name__
