"""`local:NAME`: a Hugging Face chat model, run by torch in this process."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.plan import ModelCard, Price
from rulerent.core.reply import Reply, Usage
from rulerent.core.request import Request
from rulerent.disk.extras import missing_extra
from rulerent.models.local.engine import Prompt
from rulerent.models.local.options import Options
from rulerent.models.local.sampling import Sampling
from rulerent.models.local.source import DEFAULT_MODEL, Source, find_source
from rulerent.models.messages import LAYOUT, messages_of
from rulerent.models.model import Deliver, Setting

if TYPE_CHECKING:
    from rulerent.models.local.loading import Loaded

_MAX_TOKENS = 256
_TEMPERATURE = 0.7
_BATCH = 512


class LocalModel:
    def __init__(self, setting: Setting) -> None:
        config = setting.config
        self._source = find_source(setting.name, setting.root)
        self._options = options = setting.read_options(Options)
        self._channel = config.channel
        self._sampling = Sampling(
            _TEMPERATURE if config.temperature is None else config.temperature, options.top_p
        )
        self._loaded: Loaded | None = None
        self.card = ModelCard(
            name=f"local:{self._source.name}",
            route="this machine, with no key",
            max_tokens=config.max_tokens or _MAX_TOKENS,
            price=Price(0, 0),
            batch=_BATCH,
            notes=_notes(self._source),
        )
        weights = [self.card.name, options.revision, self._source.stamp(), options.dtype]
        drawing = [float(self._sampling.temperature), float(options.top_p), self.card.max_tokens]
        self._fingerprint = json.dumps([*weights, *drawing, self._channel, LAYOUT])

    def fingerprint(self, request: Request) -> str:
        return self._fingerprint

    def most_cost(self, request: Request) -> float:
        return 0.0

    def start(self) -> None:
        folder = self._source.folder
        if folder and not any(name == "config.json" for name, *_ in self._source.stamp()):
            message = (
                f"{folder} is not a folder with a config.json. Name a model's folder, or one on the hub."
            )
            raise InputError(message, slug="bad-model")
        # Threads that spin while they wait make a busy machine several times slower. torch reads this once.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            from rulerent.models.local.loading import load
        except ImportError as error:
            raise missing_extra("local", "A local model", error) from None
        with self._failures():
            self._loaded = load(self._source, self._options, self._sampling)

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        loaded = self._loaded
        assert loaded, "it has not been started"
        prompts = []
        for request in requests:
            limit = self.card.max_tokens * request.answers
            tokens = loaded.chat.tokens(messages_of(request, self._channel), limit)
            prompts.append(Prompt(tokens, limit, request.seed))
        with self._failures():
            for index, reply in loaded.engine.replies(prompts):
                usage = Usage(input=len(prompts[index].tokens), output=len(reply))
                cut_off = reply[-1] not in loaded.chat.stops
                deliver(index, Reply(loaded.chat.text(reply), cut_off, usage, model=loaded.name))

    def close(self) -> None:
        self._loaded = None

    @contextmanager
    def _failures(self) -> Iterator[None]:
        """torch reports a lack of memory, on any device, as a RuntimeError."""
        try:
            yield
        except (RuntimeError, MemoryError) as error:
            cause = str(error).partition("\n")[0].rstrip(". ") or "out of memory"
            raise MeasurementError(
                f"{self.card.name} failed: {cause}. No result is given. If memory is short, lower `cache_gb` "
                "or set `dtype` to bfloat16 in its `options`, or name a smaller model.",
                slug="model-error",
            ) from None


def make(setting: Setting) -> LocalModel:
    setting.refuse("base_url", "concurrency", "timeout", "price", "permissions")
    return LocalModel(setting)


def _notes(source: Source) -> tuple[str, ...]:
    if source.folder:
        return ()
    if source.name == DEFAULT_MODEL:
        return ("The first run downloads 3.4 GB from Hugging Face. On a CPU it needs 12 GB of memory.",)
    return ("The first run downloads the model from Hugging Face.",)
