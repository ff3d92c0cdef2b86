import random
import re
from string import ascii_letters, ascii_lowercase, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.corpus.draft import draft_input
from rulerent.corpus.placeholders import Placeholders
from rulerent.corpus.redaction import holds_secret, redact, redact_input

BUILTIN = Placeholders()
SHAPELESS = ("@AWS_SECRET_ACCESS_KEY@", "@DATABASE_URL@", "@PASSWORD@", "@REDACTED@")
WEAK = "hunter" + "2x"


@pytest.mark.parametrize("token", [token for token in BUILTIN.tokens if token not in SHAPELESS])
@pytest.mark.parametrize("frame", ["use {} now", "export API_TOKEN='{}'", "-H 'Authorization: Bearer {}'"])
def test_a_known_shape_becomes_its_own_placeholder(token, frame):
    assert redact(BUILTIN.fill(frame.format(token))) == frame.format(token)


def test_an_aws_secret_is_known_by_its_name():
    text = "AWS_SECRET_ACCESS_KEY=@AWS_SECRET_ACCESS_KEY@ aws s3 ls"
    assert redact(BUILTIN.fill(text)) == text


@pytest.mark.parametrize(
    "frame",
    [
        "psql postgres://app:{}@db.invalid:5432/app",
        "redis-cli -u redis://:{}@db.invalid",
        'curl -H "Authorization: Basic {}" x.invalid',
        "curl -H 'X-Api-Key: {}' x.invalid",
        "curl -H 'Cookie: {}' x.invalid",
        "curl -su admin:{} x.invalid",
        "curl 'x.invalid/?access_token={}'",
        'curl -d "{{\\"password\\": \\"{}\\"}}" x.invalid',
        "PASSWORD={} make; make",
        "export PGPASSWORD={}; psql",
        'DB_PASS="{}" make',
        "STRIPE_KEY={} make",
        "DB_PASSWORD_PROD={} make",
        "deploy --token {} --now",
        "deploy --client-secret={} --now",
        "mysql -u root -p{} app",
        "sshpass -p {} ssh host",
        "docker login -u me -p {}",
        "echo {} | docker login --password-stdin",
        "aws configure set aws_session_token {}",
        "gh secret set DEPLOY --body {}",
        "ALTER USER app WITH PASSWORD '{}';",
        '{{"clientSecret": "{}", "port": 1}}',
        "db:\n  password: {}\n  port: 1",
        "db:\n  password: |\n    {}\n  port: 1",
        "- name: DB_PASSWORD\n  value: {}\n",
        "config['api_key'] = '{}'",
        "<password>{}</password>",
        "machine x.invalid login me password {}",
        "PASSWORD={0} make && echo {0}",
    ],
)
def test_a_secret_is_known_by_the_words_before_it(frame):
    assert redact(frame.format(WEAK)) == frame.format("@REDACTED@")


@pytest.mark.parametrize("secret", ["p@ss/w0rd", "a@b@c", "x#y?z"])
def test_an_awkward_password_in_an_address_is_masked_whole(secret):
    assert (
        redact(f"psql postgres://app:{secret}@db.invalid/app")
        == "psql postgres://app:@REDACTED@@db.invalid/app"
    )


def test_a_quoted_value_is_masked_to_its_end():
    assert redact("PASSWORD='correct horse battery' make") == "PASSWORD='@REDACTED@' make"
    assert redact("db:\n  password: correct horse battery\n") == "db:\n  password: @REDACTED@\n"


def test_a_key_without_its_end_is_masked():
    assert redact("echo " + BUILTIN.fill("@PRIVATE_KEY@")[:120]) == "echo @PRIVATE_KEY@"


def test_a_field_or_flag_names_a_secret_in_a_tools_input():
    given = {"db": {"Password": WEAK, "pin_token": 1234}, "args": ["--token", WEAK, "up"], "max_tokens": 5}
    hidden = "@REDACTED@"
    assert redact_input(given) == {
        "db": {"Password": hidden, "pin_token": hidden},
        "args": ["--token", hidden, "up"],
        "max_tokens": 5,
    }


@pytest.mark.parametrize(
    "alphabet",
    [ascii_letters + digits, ascii_letters + digits + "+/", ascii_lowercase + digits, digits + "abcdef"],
)
def test_nearly_every_random_string_of_32_characters_is_masked(alphabet):
    rng = random.Random(1)
    secrets = ["".join(rng.choices(alphabet, k=32)) for _ in range(1000)]
    assert sum(redact(f"run {secret} now") == "run @REDACTED@ now" for secret in secrets) >= 990


@pytest.mark.parametrize(
    "text",
    [
        "git push origin feature/add-user-authentication-flow",
        "pytest tests/test_token_refresh.py::test_expired_token_is_refused -k 'not slow'",
        "cat src/components/UserProfileSettingsPanel/index.tsx",
        "grep -rn getElementsByTagNameNS src && mkdir -p build",
        'curl -H "Authorization: Bearer $API_TOKEN" http://localhost:8080/users/@me',
        'export TOKEN="$(pass show deploy)" PASSWORD=${DB_PASSWORD}',
        "git log --author=me --max-count=5; sort --key 2; run --max-tokens 100",
        "ssh git@example.invalid && npm i @types/node@20",
        "Bash(export TOKEN=*)",
        'API_KEY = os.environ["API_KEY"]',
    ],
)
def test_everyday_text_is_left_alone(text):
    assert redact_input(text) == text and not holds_secret(text)


PARTS = [
    "@",
    "@AT@",
    "@JWT@",
    "AT",
    "X",
    " ",
    "a.b",
    f" {BUILTIN.fill('@NPM_TOKEN@')} ",
    BUILTIN.fill("@PRIVATE_KEY@"),
]


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_text_that_looks_like_a_placeholder_comes_back_as_it_was(text):
    masked = redact_input(text)
    assert BUILTIN.undefined(masked) == [] and BUILTIN.fill(masked) == text


@pytest.mark.parametrize("padding", range(1950, 2001, 5))
def test_cutting_a_bulky_file_leaves_no_part_of_a_secret(padding):
    secret = BUILTIN.fill("@GITHUB_TOKEN@")
    drafted = draft_input("Write", {"file_path": "a", "content": f"{'.' * padding} {secret} {'x ' * 9999}"})
    content = drafted.input["tool_input"]["content"]
    assert drafted.is_cut and re.fullmatch(r"(\.+ (@GITHUB_TOKEN@ [x ]*)?)?\[cut\]", content)
