"""Checking many removals at once finds the syntax errors that checking each would."""

import pytest

from rulerent.syntax.languages import Language
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile

WORDS = [f"word{number}" for number in range(60)]
SOURCES = {
    "list.py": "DENY = [\n" + "".join(f"    '{word}',\n" for word in WORDS) + "]\n",
    "tuple.py": f"DENY = {tuple(WORDS)!r}\n",
    "branches.py": "import sys\n" + "".join(f"if '{word}' in text:\n    sys.exit(2)\n" for word in WORDS),
    "list.yaml": "deny:\n" + "".join(f"  - {word}\n" for word in WORDS),
    "tables.toml": "".join(f"[[deny]]\npattern = '{word}'\n" for word in WORDS),
}


def refused(file):
    found = [rule.id for rule in file.rules if file.syntax_error(rule)]
    assert found == [rule.id for rule in file.rules if file.language.syntax_error(file.without([rule]))]
    return found


@pytest.mark.parametrize("name", SOURCES)
def test_a_long_list_takes_a_few_checks(name, monkeypatch):
    file = RuleFile(name, SOURCES[name].encode(), Namer())
    checks, check = [], Language.syntax_error
    monkeypatch.setattr(Language, "syntax_error", lambda *given: checks.append(1) or check(*given))
    assert [file.syntax_error(rule) for rule in file.rules] == [None] * len(WORDS)
    assert len(checks) <= 6
    assert refused(file) == []


def test_the_one_rule_that_cannot_go_is_found_in_its_batch(monkeypatch):
    file = RuleFile("list.py", SOURCES["list.py"].encode(), Namer())
    monkeypatch.setattr(Language, "syntax_error", lambda _, text: None if b"word31" in text else "needed")
    assert refused(file) == ["word31"]
