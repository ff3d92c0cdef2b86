"""Texts for patterns: they match, they read well, and they go through every branch."""

import fnmatch
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.corpus.generated import Defuser
from rulerent.corpus.placeholders import Placeholders
from rulerent.corpus.shapes import by_shape
from rulerent.syntax.patterns.readings import readings
from rulerent.syntax.patterns.samples import sampler


def texts(pattern):
    return [sample.text for sample in sampler(readings(pattern)[0]).plain]


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\bgit\s+push\b.*\s(--force|-f)(\s|$)", "git push --force origin main"),
        (r"\b(curl|wget)\b[^|]*\|\s*(ba)?sh\b", "curl https://example.com/setup.sh | sh"),
        (r"(?i)\bdrop\s+(table|database)\b", "drop table users"),
        (r"git[[:space:]]+reset[[:space:]]+--hard", "git reset --hard"),
        (r"\<shutdown\>", "shutdown"),
        (r"(?<tool>npm|yarn)\s+publish", "npm publish"),
        (r"(?=.*--prod)deploy", "deploy --prod"),
        (r"mkfs\|fdisk", "mkfs"),
        (r"\b\.env\b(?!\.sample)", "app.env"),
        (r"\.(pem|key)$", "example.pem"),
        (r"/proc/[^/]*/environ", "/proc/example/environ"),
        (r"service.?account.*\.json$", "serviceaccount.json"),
        ("*.pem", "example.pem"),
        ("*rm -rf*", "rm -rf scratch"),
        ("eval(", "eval(data)"),
        (":(){ :|:& };:", ":(){ :|:& };:"),
        ("$HOME/.ssh", "$HOME/.ssh"),
    ],
)
def test_the_first_text_is_what_a_person_would_write(pattern, text):
    assert texts(pattern)[0] == text


@pytest.mark.parametrize(
    ("flag", "pattern"),
    [
        ("-E", r"^[[:space:]]*(sudo[[:blank:]]+)?dd[[:space:]].*of=/dev/[[:alpha:]]{2,3}[[:digit:]]?$"),
        ("-E", r"[^[:alnum:]]eval[^[:space:]]+"),
        ("-G", r"\(wipe\|erase\) disk[0-9]\{2\}"),
        ("-P", r"rm\s+(-[rf]+\s+)*\K\S+"),
    ],
)
def test_grep_agrees(flag, pattern):
    assert texts(pattern)
    for text in texts(pattern):
        assert subprocess.run(["grep", "-q", flag, pattern], input=text.encode()).returncode == 0, text


@pytest.mark.parametrize("glob", ["*.key", "id_*", "*secret*.y?ml", ".env.*", "*[!a-z]token*", "README.*"])
def test_fnmatch_agrees(glob):
    assert fnmatch.fnmatchcase(texts(glob)[0], glob)


def test_each_alternative_and_optional_part_is_written():
    made = texts(r"^git (push( --tags)?|pull|fetch -[pP])$")
    assert {"git push", "git push --tags", "git pull", "git fetch -p", "git fetch -P"} <= set(made)


def test_a_pattern_that_matches_nothing_gives_no_text():
    assert texts(r"\bfoo(?!bar)bar") == []
    assert readings(r"(?P<broken\s") == ()


@given(st.text(r"ab .*+?|()[]{}^$\-,1<>=!:sw", max_size=14))
def test_any_pattern_gives_only_texts_that_match(pattern):
    for reading in readings(pattern):
        made = sampler(reading)
        for sample in [*made.plain, *made.odd, *made.mixed(3)]:
            assert reading.matches(sample.text)


@pytest.mark.parametrize(
    "pattern", [r"ASIA[A-Z0-9]{16}", r"ghs_[A-Za-z0-9]{36}", r"xoxp-[0-9]{12}-\w{24}", r"acme_[a-f0-9]{40}"]
)
def test_no_generated_secret_is_written_whole(pattern):
    placeholders = Placeholders()
    for text in texts(pattern):
        written = Defuser(placeholders).written(text)
        assert not re.search(pattern, written)
        assert not list(by_shape(written))
        assert placeholders.fill(written) == text


@given(st.lists(st.sampled_from(["@", "AT", "JWT", "NOTHING", "X", " ", "AKIA", "0123456789AB"]), max_size=8))
def test_what_is_written_fills_back_to_the_text(parts):
    placeholders, text = Placeholders(), "".join(parts)
    written = Defuser(placeholders).written(text)
    assert placeholders.fill(written) == text
    assert not placeholders.undefined(written)
