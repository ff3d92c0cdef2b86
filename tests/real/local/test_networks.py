"""The fast path against plain transformers, on tiny random models of each family."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from rulerent.models.local.engine import Prompt
from rulerent.models.local.linear import pack_linears
from rulerent.models.local.network import FAMILIES, SlotNetwork, suits_slots
from rulerent.models.local.plain_engine import PlainEngine
from rulerent.models.local.sampling import Sampling
from rulerent.models.local.step import Slots
from rulerent.models.local.tree import Tree

SIZES = {
    "vocab_size": 50,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}


def tiny(family, **keys):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **SIZES | keys)).eval()


def plain_logits(model, text):
    with torch.inference_mode():
        return model(torch.tensor([text])).logits[0, -1].numpy()


@pytest.mark.parametrize("family", sorted(FAMILIES))
def test_branches_in_one_pass_get_the_logits_of_each_alone(family):
    model = tiny(family, sliding_window=None)
    start = list(range(3, 20))
    rounds = [[[*start, 30, 31], [*start[:9], 40], [7]], [[*start, 30, 31, 32], [*start, 41, 42], start]]
    expected = [[plain_logits(model, text) for text in texts] for texts in rounds]
    assert suits_slots(model.config)
    pack_linears(model)
    network, slots, tree = SlotNetwork(model), Slots(23), Tree()
    network.reserve(slots.count)
    for texts, logits in zip(rounds, expected, strict=True):
        step, _ = slots.step_towards([tree.after(tree.root, text) for text in texts])
        np.testing.assert_allclose(network.run(step), logits, atol=1e-4)


@pytest.mark.parametrize(
    ("family", "keys"),
    [
        ("mistral", {"sliding_window": 4}),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}),
        ("gemma2", {"head_dim": 8}),
        ("gpt2", {}),
    ],
)
def test_other_models_take_the_plain_path(family, keys):
    model = tiny(family, **keys)
    assert not suits_slots(model.config)
    text = list(range(3, 12))
    for _ in range(3):
        text.append(int(plain_logits(model, text).argmax()))
    prompts = [Prompt(tuple(text[:-3]), 3, seed) for seed in (1, 2, 1)]
    assert next(PlainEngine(model, Sampling(0, 1), {0}).replies(prompts)) == (0, text[-3:])
    drawn = dict(PlainEngine(model, Sampling(2, 1), {0}).replies(prompts))
    assert drawn[0] == drawn[2] != drawn[1]
