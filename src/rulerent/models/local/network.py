"""A transformers model, with an attention that reads its keys and values from numbered slots."""

from typing import Any

import numpy as np
import torch
from transformers import AttentionInterface

from rulerent.models.local.sampling import Logits
from rulerent.models.local.step import Step

FAMILIES = frozenset({"granite", "llama", "mistral", "olmo2", "phi3", "qwen2", "qwen3", "smollm3"})
"""Those in which tokens meet only in plain attention. Each is tested against transformers' own result."""
_STEADY_ROTATIONS = ("default", "linear", "llama3", "yarn")
"""The others change with the length of the text, so that a shared start has no one set of keys."""
_ATTENTION = "rulerent_slots"


def suits_slots(config: Any) -> bool:
    return (
        config.model_type in FAMILIES
        and getattr(config, "sliding_window", None) is None
        and config.rope_parameters.get("rope_type") in _STEADY_ROTATIONS
    )


class SlotNetwork:
    def __init__(self, model: Any) -> None:
        AttentionInterface.register(_ATTENTION, _attend)
        model.set_attn_implementation(_ATTENTION)
        config = model.config
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self._model = model
        self._layers, self._shape = config.num_hidden_layers, (config.num_key_value_heads, width)
        self._memory = None
        self.slot_bytes: int = 2 * self._layers * config.num_key_value_heads * width * model.dtype.itemsize

    def reserve(self, slots: int) -> None:
        self._memory = None  # Or both would be held at once.
        shape = (self._layers, 2, slots, *self._shape)
        self._memory = torch.empty(shape, dtype=self._model.dtype, device=self._model.device)

    def run(self, step: Step) -> Logits:
        def tensor(numbers: list[int]) -> Any:
            return torch.tensor(numbers, dtype=torch.long, device=self._model.device)

        mask = torch.from_numpy(np.where(step.sees, np.float32(0), np.float32("-inf")))
        mask = mask.to(self._model.device, self._model.dtype)
        with torch.inference_mode():
            output = self._model(
                input_ids=tensor(step.tokens)[None],
                position_ids=tensor(step.positions)[None],
                logits_to_keep=tensor(step.asked or [0]),
                use_cache=False,
                slots=(self._memory, tensor(step.writes), tensor(step.reads), mask),
            )
        logits: Logits = output.logits[0, : len(step.asked)].float().cpu().numpy()
        return logits


def _attend(
    module: Any, query: Any, key: Any, value: Any, *_: Any, scaling: float, slots: Any, **__: Any
) -> tuple[Any, None]:
    """Queries, keys and values come as (1, heads, tokens, width)."""
    memory, writes, reads, mask = slots
    past = []
    for held, new in zip(memory[module.layer_idx], (key, value), strict=True):
        held[writes] = new[0].transpose(0, 1)
        past.append(held.index_select(0, reads).transpose(0, 1)[None])
    output = torch.nn.functional.scaled_dot_product_attention(
        query, *past, attn_mask=mask, scale=scaling, enable_gqa=query.shape[1] != key.shape[1]
    )
    return output.transpose(1, 2).contiguous(), None
