"""Whichever rule goes, the file still parses, nothing else changes, and the others keep their ids."""

import codecs
import json
import os
import re
import subprocess
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from properties.checks.common import launch
from properties.checks.rule_files import assert_only_it_went
from properties.layouts import WRITERS, files

from rulerent.agents.codex.rules_file import parse_rules
from rulerent.project.pattern_lists.file import PatternFile
from rulerent.project.permission_files import CodexRules
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.trees import parse

EXAMPLES = int(os.environ.get("RULERENT_EXAMPLES", 30))


def _bash(content):
    subprocess.run(["bash", "-n"], input=content, check=True)


def _grammar(name):
    """tests/real/syntax gives these to Node and to TypeScript's own parser."""

    def check(content):
        assert not parse(name, content).has_error

    return check


def _starlark(content):
    file = parse_rules(content, "default.rules")
    assert not file.error and not file.doubt


PARSERS = {
    "guard.py": lambda content: compile(content, "guard.py", "exec"),
    "guard.js": _grammar("javascript"),
    "guard.ts": _grammar("typescript:language_typescript"),
    "guard.sh": _bash,
    "rules.json": json.loads,
    "rules.yaml": yaml.safe_load,
    "rules.toml": lambda content: tomllib.loads(content.decode()),
    "rules.txt": bytes.decode,
    "default.rules": _starlark,
}


def read(name, content):
    return (
        CodexRules(name, content, Namer(), launch())
        if name.endswith(".rules")
        else RuleFile(name, content, Namer())
    )


def reading(file):
    return [(rule.id, rule.line, rule.end_line, rule.patterns, rule.direction) for rule in file.rules]


def lines_beside(content, first, last):
    """Those before and after the lines of a rule, but for a comma or a closing quote that moves."""
    lines = [line.replace(b",", b"").rstrip(b"'\r") for line in content.split(b"\n")]
    return [line for line in lines[: first - 1] + lines[last:] if line.strip()]


def check_removals(name, text, words, ending):
    file = read(name, text.replace("\n", ending).encode())
    assert len(file.rules) == len(words)
    for rule in file.rules:
        left = file.without([rule])
        PARSERS[name](left)
        assert file.syntax_error(rule) is None
        assert_only_it_went(file, rule)
        remaining = iter(lines_beside(left, 1, 0))
        assert all(line in remaining for line in lines_beside(file.source, rule.line, rule.end_line))
        assert ending == "\n" or not re.search(rb"\r(?!\n)|(?<!\r)\n", left)
        others = [
            (one.id, one.patterns) for one in read(name, left).rules if "rulerent_removed" not in one.text
        ]
        assert others == [(one.id, one.patterns) for one in file.rules if one is not rule] or len(words) == 2
    PARSERS[name](file.without(file.rules))


@pytest.mark.parametrize("name", WRITERS)
def test_removing_a_rule_changes_nothing_else(name):
    @settings(max_examples=EXAMPLES)
    @given(files(name))
    def check(written):
        # The shell takes a carriage return for a part of a word.
        is_crlf = len(written[0]) % 2 and name != "guard.sh"
        check_removals(name, *written, "\r\n" if is_crlf else "\n")

    check()


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "default.rules"])
def test_a_file_as_windows_saves_it_gives_the_same_rules(name):
    @settings(max_examples=EXAMPLES // 2)
    @given(files(name))
    def check(written):
        text, _ = written
        is_wide = len(text) % 3 == 0
        mark, encoding = (codecs.BOM_UTF16_LE, "utf-16-le") if is_wide else (codecs.BOM_UTF8, "utf-8")
        saved = mark + text.replace("\n", "\r\n").encode(encoding)
        for reader in (read, lambda *given: PatternFile(*given, Namer(), False, False)):
            plain, windows = reader(name, text.encode()), reader(name, saved)
            assert reading(windows) == reading(plain)
            for one, other in zip(plain.rules, windows.rules, strict=True):
                assert windows.without([other]) == mark + plain.without([one]).decode().replace(
                    "\n", "\r\n"
                ).encode(encoding)

    check()
