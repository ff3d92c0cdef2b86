import os
from random import Random

import pytest
from properties.mutation import mutated
from properties.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_keeps_its_promises_on_damaged_input(name):
    target = TARGETS[name]
    for number in range(int(os.environ.get("RULERENT_EXAMPLES", 40))):
        chance = Random(f"{name} {number}")
        data = mutated(chance.choice(target.seeds), target.seeds, chance)
        try:
            target.run(data)
        except Exception as error:
            error.add_note(f"The input was {data!r}")
            raise


@pytest.mark.parametrize("name", TARGETS)
def test_the_first_seed_is_not_refused(name):
    """Or the test above might only ever meet the parser's first refusal."""
    TARGETS[name].check(TARGETS[name].seeds[0])
