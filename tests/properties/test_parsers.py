import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from properties.mutation import mutated
from properties.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=int(os.environ.get("RULERENT_EXAMPLES", 40)))
@given(chance=st.randoms(use_true_random=True))
def test_a_parser_keeps_its_promises_on_damaged_input(name, chance):
    target = TARGETS[name]
    target.run(mutated(chance.choice(target.seeds), target.seeds, chance))


@pytest.mark.parametrize("name", TARGETS)
def test_the_first_seed_is_not_refused(name):
    """Or the test above might only ever meet the parser's first refusal."""
    TARGETS[name].check(TARGETS[name].seeds[0])
