"""Public instruction files, from $RULERENT_SAMPLES or `../shared/samples` beside the checkout."""

import os
import random
from pathlib import Path

import pytest
from prose_checks import check_removal

from rulerent.syntax.prose import split_prose
from rulerent.tokens.estimate import estimate_tokens

FOLDER = Path(os.environ.get("RULERENT_SAMPLES") or Path(__file__).parents[4] / "shared" / "samples")
SAMPLES = sorted([*FOLDER.glob("*.md"), *FOLDER.glob("*.mdc")])

pytestmark = [
    pytest.mark.skipif(not SAMPLES, reason=f"no samples in {FOLDER}"),
    pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name),
]


@pytest.mark.parametrize("by", ["section", "rule", "sentence"])
def test_rules_can_go_alone_or_with_others(path, by):
    text = path.read_bytes().decode()
    rules = split_prose(text, by)
    assert rules
    chance = random.Random(0)
    sets = [[rule for rule in rules if chance.random() < share] for share in (0.2, 0.5, 0.8, 1)]
    for going in [*([rule] for rule in chance.sample(rules, min(len(rules), 20))), *sets]:
        check_removal(text, rules, going)


def test_the_paragraphs_of_a_file_add_up_to_it(path):
    text = path.read_bytes().decode()
    parts = sum(estimate_tokens(f"{part}\n\n") for part in text.split("\n\n"))
    assert parts == pytest.approx(estimate_tokens(text), rel=0.02, abs=2)
