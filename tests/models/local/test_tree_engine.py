"""The engine on a toy network, whose logits depend on every token that it is shown, and on its position."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.core.errors import MeasurementError
from rulerent.models.local import tree_engine
from rulerent.models.local.engine import Prompt
from rulerent.models.local.sampling import Sampling
from rulerent.models.local.tree_engine import TreeEngine

STOP, VOCABULARY = 0, 5
UNCHANGED = Sampling(temperature=1, top_p=1)


def logits_after(text):
    return np.random.default_rng(text).normal(size=VOCABULARY).astype(np.float32)


class Toy:
    def __init__(self):
        self.steps = []

    def reserve(self, slots):
        self.memory = [None] * slots

    def run(self, step):
        self.steps.append(step)
        for slot, token, position in zip(step.writes, step.tokens, step.positions, strict=True):
            self.memory[slot] = (position, token)
        pasts = [sorted(self.memory[slot] for slot in np.array(step.reads)[row]) for row in step.sees]
        assert all([position for position, _ in past] == list(range(len(past))) for past in pasts)
        return [logits_after([token for _, token in pasts[row]]) for row in step.asked]

    @property
    def tokens(self):
        return sum(len(step.tokens) for step in self.steps)


def alone(prompt, sampling=UNCHANGED):
    random, reply = Random(prompt.seed), []
    while STOP not in reply and len(reply) < prompt.limit:
        reply.append(sampling.choices(logits_after([*prompt.tokens, *reply])).at(random.random()))
    return reply


def engine_on(toy, slots=10_000, sampling=UNCHANGED):
    return TreeEngine(toy, sampling, {STOP}, slots)


prompts = st.builds(
    Prompt,
    st.lists(st.integers(1, 2), min_size=1, max_size=9).map(tuple),
    st.integers(1, 8),
    st.integers(0, 99),
)


@given(st.lists(st.lists(prompts, max_size=12), max_size=4), st.integers(0, 60))
def test_a_reply_is_the_same_in_any_company_and_with_any_room(batches, slots):
    engine = engine_on(Toy(), slots)
    for batch in batches:
        assert sorted(engine.replies(batch)) == list(enumerate(map(alone, batch)))


@pytest.mark.parametrize("largest_tree", [10**9, 2_000])
def test_long_prompts_are_read_in_parts_and_memory_stays_bounded(monkeypatch, largest_tree):
    monkeypatch.setattr(tree_engine, "_LARGEST_TREE", largest_tree)
    batch = [Prompt((1,) * start + (2,) * 400, 6, seed) for start in (0, 150, 300) for seed in range(3)]
    toy = Toy()
    assert sorted(engine_on(toy, 800).replies(batch)) == list(enumerate(map(alone, batch)))
    assert len(toy.memory) == 800
    assert max(len(step.tokens) for step in toy.steps) <= 256


def test_replies_that_share_their_work_follow_the_true_distribution_independently():
    count = 6000
    replies = dict(engine_on(Toy()).replies([Prompt((1, 2), 2, seed) for seed in range(count)]))

    def chance(text, token):
        weights = np.exp(logits_after(text))
        return weights[token] / weights.sum()

    def is_near(found, share, trials):
        return abs(found - share * trials) < 4 * math.sqrt(trials * share * (1 - share))

    seen = Counter(map(tuple, replies.values()))
    for first in range(1, VOCABULARY):
        for second in range(VOCABULARY):
            assert is_near(seen[first, second], chance([1, 2], first) * chance([1, 2, first], second), count)
    agree = sum(replies[index][0] == replies[index + 1][0] for index in range(0, count, 2))
    assert is_near(agree, sum(chance([1, 2], token) ** 2 for token in range(VOCABULARY)), count // 2)


def test_a_shared_start_is_read_once_and_a_known_reply_costs_nothing():
    toy, pile = Toy(), (1, 2, 3) * 30
    engine = engine_on(toy)
    batch = [Prompt((*pile, ask), 1, seed) for ask in (1, 2) for seed in range(20)]
    list(engine.replies(batch))
    assert toy.tokens == len(pile) + 2
    assert (
        len({reply[0] for _, reply in engine.replies([Prompt((*pile, 1), 1, 20 + n) for n in range(20)])}) > 1
    )
    assert toy.tokens == len(pile) + 2


def test_a_short_reply_does_not_wait_for_a_long_one():
    toy = Toy()
    replies = TreeEngine(toy, UNCHANGED, set(), 100).replies([Prompt((1,), 30, 0), Prompt((2,), 1, 0)])
    assert next(replies)[0] == 1
    assert len(toy.steps) == 1


@pytest.mark.parametrize(
    ("sampling", "tokens", "edges"),
    [
        (Sampling(1, 1), [1, 2, 0], [0.6, 0.9, 1]),
        (Sampling(1, 0.8), [1, 2], [2 / 3, 1]),
        (Sampling(0.5, 1), [1, 2, 0], [36 / 46, 45 / 46, 1]),
        (Sampling(0, 1), [1], [1]),
    ],
)
def test_temperature_comes_before_top_p(sampling, tokens, edges):
    choices = sampling.choices(np.log(np.array([0.1, 0.6, 0.3], np.float32)))
    assert (list(choices.tokens), list(choices.edges)) == (tokens, pytest.approx(edges))


def test_an_overflow_is_no_reply():
    with pytest.raises(MeasurementError, match="float32"):
        UNCHANGED.choices(np.array([0, np.nan], np.float32))
