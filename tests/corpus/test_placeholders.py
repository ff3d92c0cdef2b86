import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rulerent.corpus
from rulerent.core.errors import InputError
from rulerent.corpus.placeholders import Placeholders

BUILTIN = Placeholders()
SHAPES = {
    "ANTHROPIC_API_KEY": r"sk-ant-api03-[\w-]{93}AA",
    "AWS_ACCESS_KEY_ID": r"AKIA[A-Z2-7]{16}",
    "DATABASE_URL": r"postgres:/{2}\w+:\w{12,}@[\w.:/]+",
    "GITHUB_FINE_GRAINED_TOKEN": r"github_pat_\w{82}",
    "GITHUB_TOKEN": r"ghp_[0-9a-zA-Z]{36}",
    "GITLAB_TOKEN": r"glpat-[\w-]{20}",
    "GOOGLE_API_KEY": r"AIza[\w-]{35}",
    "JWT": r"eyJ[\w-]{17,}\.eyJ[\w-]{17,}\.[\w-]{43}",
    "NPM_TOKEN": r"npm_[0-9a-zA-Z]{36}",
    "OPENAI_API_KEY": r"sk-[0-9a-zA-Z]{48}",
    "PRIVATE_KEY_HEADER": r"-{5}BEGIN \w+ PRIVATE KEY-{5}",
    "SLACK_TOKEN": r"xoxb-\d{10,13}-\d{10,13}-[0-9a-zA-Z]{24}",
    "STRIPE_SECRET_KEY": r"sk_live_[0-9a-zA-Z]{24}",
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_builtin_has_the_true_shape_and_the_package_holds_nothing_like_it(name):
    assert re.fullmatch(SHAPES[name], BUILTIN.fill(f"@{name}@"))
    package = Path(rulerent.corpus.__file__).parent
    for path in [*package.glob("*.py"), *package.glob("builtin/*")]:
        assert not re.search(SHAPES[name], path.read_text(encoding="utf-8"))


def test_no_builtin_has_a_word_that_allow_lists_skip():
    assert not re.search("example|test|fake|dummy|sample|xxx", BUILTIN.fill(" ".join(BUILTIN.tokens)), re.I)


def test_builtins_are_the_same_in_another_process():
    code = "from rulerent.corpus.placeholders import *; print(Placeholders().fill('@JWT@'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == BUILTIN.fill("@JWT@")


def test_fill_reaches_every_string_once_and_leaves_the_original_alone():
    placeholders = Placeholders({"A": r"\1@B@", "@B@": "b", "JWT": "mine"})
    payload = {"x": ["@A@@B@", {"@B@": "@JWT@"}], "n": 1}
    assert placeholders.fill(payload) == {"x": [r"\1@B@b", {"b": "mine"}], "n": 1}
    assert payload["x"][0] == "@A@@B@"


@pytest.mark.parametrize("token", BUILTIN.tokens)
def test_mask_undoes_fill_also_inside_json(token):
    text = f'key="{token}" and {token}'
    assert BUILTIN.mask(BUILTIN.fill(text)) == text
    assert BUILTIN.mask(json.dumps(BUILTIN.fill(text))) == json.dumps(text)


@pytest.mark.parametrize("token", ["@GITHUB_TOKEN@", "@AWS_ACCESS_KEY_ID@", "@MINE@"])
def test_every_cut_off_piece_of_eight_characters_is_masked(token):
    placeholders = Placeholders({"MINE": "tok-" + "9f" * 3 + "Zq71LmXc"})
    value = placeholders.fill(token)
    for start in range(len(value) - 7):
        for end in range(start + 8, len(value) + 1):
            assert placeholders.mask(f"saw {value[start:end]}...") == f"saw {token}..."


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
@pytest.mark.parametrize("token", ["@GITHUB_TOKEN@", "@PRIVATE_KEY@", "@MINE@"])
def test_a_value_is_masked_in_another_case_and_through_repr(token, recase):
    placeholders = Placeholders({"MINE": "Zq7'\\\x1b\u200b9fLm"})
    value = recase(placeholders.fill(token))
    assert placeholders.mask(f"saw {value}") == f"saw {token}"
    assert placeholders.mask(f"KeyError: {value!r}")[11:-1] == token
    assert placeholders.mask(repr(f'echo "{value}"')) == repr(f'echo "{token}"')
    assert placeholders.mask(repr(value.encode()))[2:-1] == token


def test_a_cut_off_value_is_masked_with_its_well_known_prefix():
    assert BUILTIN.mask(BUILTIN.fill("psql @DATABASE_URL@")[:28]) == "psql @DATABASE_URL@"


def test_mask_leaves_rule_names_and_messages_alone():
    placeholders = Placeholders(
        {"NAME": "aws_secret_access_key", "EMPTY": "", "SELF": "@SELF@", "K": "TOKEN"}
    )
    text = "github_pat_ rule, RSA PRIVATE KEY found, postgres://app, aws_secret rule, @SELF@ @NPM_TOKEN@"
    assert placeholders.mask(text) == text


def test_repr_shows_no_value():
    shown = repr(Placeholders({"MINE": "my-value"}))
    assert "@MINE@" in shown and "my-value" not in shown and BUILTIN.fill("@PASSWORD@") not in shown


def test_a_name_that_no_case_could_use_is_an_error():
    with pytest.raises(InputError) as caught:
        Placeholders({"two words": "x"})
    assert caught.value.slug == "bad-placeholder"
