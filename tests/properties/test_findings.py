"""The inputs on which the fuzzer made a parser fail, cut down."""

import pytest
from properties.checks.common import launch
from properties.targets import TARGETS
from syntax.finding import read

from rulerent.agents.codex.rules import Rules
from rulerent.core.errors import InputError

FOUND = {
    "front matter with a tag that does not fit": ("loading", b"---\na: !!bool x\n---\n"),
    "a wait too long for a float": (
        "agent-output",
        b'{"type": "system", "subtype": "api_retry", "retry_delay_ms": %s}' % (b"5" * 400),
    ),
    "a number among joined strings": ("python", b'[{"regex": "a|b", "message"3 "c"}]'),
    "a digit that is no number": ("javascript", "if (command.length > ²) process.exit(2)".encode()),
    "a sub-table apart from its rule": (
        "toml",
        b'[[rules]]\nid = "a"\nregex = "x+"\n[other]\n[[rules.allow]]\nb = 1\n[[rules]]\nregex = "c+"\n',
    ),
    "an alias that only one YAML parser sees": ("yaml", "\x85*x\n".encode()),
    "a class without its bracket": (
        "regex-outline",
        rb"\~[[:try:](?P<n>ab)\1(?#c)?d{e}(?s:.)\u0041[a-c][^x]",
    ),
    "stacked repeats": ("regex-outline", b"foo" + b"+" * 3000),
    "a deep matcher": (
        "claude-settings",
        b'{"hooks": {"PreToolUse": [{"matcher": "%sa%s", "hooks": [{"type": "command", "command": "foo"}]}]}}'
        % (b"(" * 500, b")" * 500),
    ),
    "half a character in an id": ("json", rb'{"deny": [{"id": "a\ud800", "regex": "foo.*"}]}'),
    "half a character in a pattern": ("regex-tree", rb"foo\ud800?\ud800|x"),
    "a number too long for Python in Codex's config": ("config", b"a = " + b"1" * 5000),
}


@pytest.mark.parametrize("name", FOUND)
def test_what_once_broke_a_parser_does_so_no_more(name):
    target, data = FOUND[name]
    TARGETS[target].run(data)


@pytest.mark.parametrize("command", ["foo " + ")" * 20_000, "foo|" * 6000 + "|"], ids=["brackets", "pipes"])
def test_a_command_that_the_grammar_would_get_lost_in_is_unknown_to_codex(command):
    assert Rules(launch(), []).decide("Bash", {"command": command}).decision == "unknown"


def test_a_script_that_the_grammar_would_get_lost_in_is_refused():
    with pytest.raises(InputError, match="bash -n"):
        read("guard.sh", "a=(" * 5000)


def test_a_no_break_space_in_a_test_does_not_shift_what_is_taken_out():
    file = read("guard.sh", "[[ $text == *a\u00a0b* && $text != *foo* ]] && exit 2")
    assert [rule.text for rule in file.rules] == ["$text == *a\u00a0b*", "$text != *foo*"]
