"""transformers' own generation, one reply at a time: slow, and right for any causal model."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

import torch
from transformers import GenerationConfig

from rulerent.models.local.engine import Prompt
from rulerent.models.local.sampling import Sampling


class PlainEngine:
    def __init__(self, model: Any, sampling: Sampling, stops: Set[int]) -> None:
        drawn = {
            "do_sample": True,
            "temperature": float(sampling.temperature),
            "top_p": sampling.top_p,
            "top_k": 0,
        }
        # In place of the model's own, whose penalties would make the settings mean something else here.
        model.generation_config = GenerationConfig(
            eos_token_id=sorted(stops), pad_token_id=min(stops), **(drawn if sampling.temperature else {})
        )
        self._model = model

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, list[int]]]:
        for index, prompt in enumerate(prompts):
            tokens = torch.tensor([prompt.tokens], device=self._model.device)
            torch.manual_seed(prompt.seed)
            output = self._model.generate(
                tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=prompt.limit
            )
            yield index, output[0, len(prompt.tokens) :].tolist()
