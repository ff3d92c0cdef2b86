"""Finding an engine's rules, and the cases in semgrep's test files."""

import json
import tomllib

import pytest
import yaml

from rulerent.core.errors import InputError
from rulerent.core.rule import Direction
from rulerent.experiments.control import Control
from rulerent.experiments.suspects import Suspects
from rulerent.policies.scanner.presets import PRESETS
from rulerent.policies.scanner.report import BadReport, read_report
from rulerent.policies.scanner.targets import layers, target_of
from rulerent.project.project import Project

GITLEAKS = """
    [extend]
    useDefault = true
    [allowlist]
    regexes = ['example', 'sample']
    [[rules]]
    id = "one"
    regex = 'one_\\d+'
    keywords = ["one_"]
    [[rules.allowlists]]
    regexes = ['one_0+', 'one_1+']
    [[rules.allowlists]]
    paths = ['x']
    [[rules]]
    id = "two"
    regex = 'two_\\d+'
    [rules.allowlist]
    stopwords = ["two_0"]
"""
SEMGREP = """
    rules:
      - id: nested
        patterns:
          - pattern-either:
              - pattern: &call f(...)
              - pattern: g(...)
          - pattern-not: *call
"""


def opened(project, files, **keys):
    for name, text in files.items():
        project.write(name, text)
    project.policy(**{"kind": "scanner", "files": list(files), "preset": "semgrep", **keys})
    found = Project(project.root)
    return found, found.policies()[0]


@pytest.mark.parametrize("keys", [{"preset": "gitleaks"}, {"preset": None, "run": "scan {cases}"}])
def test_a_gitleaks_rule_goes_with_its_own_allowlists(project, keys):
    _, policy = opened(project, {"g.toml": GITLEAKS}, **keys)
    assert [rule.id for rule in policy.rules] == ["example", "sample", "one", "two"]
    before = tomllib.loads(policy.files[0].content.decode())["rules"]
    for rule, stays in zip(policy.rules[2:], reversed(before), strict=True):
        assert tomllib.loads(policy.files[0].without([rule]).decode())["rules"] == [stays]


def test_an_allowlist_that_stands_apart_from_its_rule_goes_to_no_other(project):
    rules = "".join(f'[[rules]]\nid = "{name}"\nregex = "{name}+"\n' for name in "ab")
    config = f'{rules}[extend]\nuseDefault = false\n[[rules.allowlists]]\nregexes = ["c"]\n'
    _, policy = opened(project, {"g.toml": config}, preset="gitleaks")
    first, second = tomllib.loads(policy.files[0].without([policy.rules[1]]).decode())["rules"]
    assert first == {"id": "a", "regex": "a+"}
    assert second["regex"] != "b+"


def test_a_semgrep_rule_is_one_rule_even_with_an_anchor(project):
    _, policy = opened(project, {"r.yaml": SEMGREP})
    [rule] = policy.rules
    assert yaml.safe_load(policy.files[0].without([rule])) == {"rules": []}


def test_annotated_lines_are_cases_within_their_file(project):
    text = "# ruleid: a, b\n# ok: c\nf(@X@)\n# ok: this is prose\ng()\n"
    text += "// todoruleid: a\nh()\n<!-- todook: a.b -->\ni()\n"
    project.write("rules/r.py", text)
    project.write("rules/r.fixed.py", text)
    project.write("rules/r.yaml", SEMGREP)
    project.policy(kind="scanner", preset="semgrep", files=["rules"], corpus=["rules/*"])
    found = Project(project.root)
    cases = found.corpus(found.policies()[0]).cases
    targets = [target_of(case, found.placeholders) for case in cases]
    assert [
        (case.label, one.line, one.about, one.only) for case, one in zip(cases, targets, strict=True)
    ] == [
        ("flag", 3, ("a", "b"), ()),
        ("pass", 3, ("c",), ("c",)),
        ("known-gap", 7, ("a",), ()),
        ("pass", 9, ("a.b",), ("a.b",)),
    ]
    assert {(one.text, one.path) for one in targets} == {(text, "r.py")}


def test_a_slip_in_a_usual_corpus_is_still_an_error(project):
    project.write("cases.json", '[{"input": "x"')
    found, policy = opened(project, {"r.yaml": SEMGREP}, corpus=["cases.json"])
    with pytest.raises(InputError):
        found.corpus(policy)


def test_files_that_want_one_place_go_into_different_trees():
    files = [("a/b", "1"), ("a/b", "2"), ("a", "3"), ("c", "4"), ("a/b", "1")]
    assert layers(files) == [{"a/b": "1", "c": "4"}, {"a/b": "2"}, {"a": "3"}]


@pytest.mark.parametrize(
    ("preset", "pattern", "anchored"),
    [
        ("gitleaks", "^docs/", True),
        ("gitleaks", r"(?:^|/)docs/[^/]+", False),
        ("semgrep", "src/app/*.py", True),
        ("semgrep", "**/tests/**", False),
    ],
)
def test_a_path_pattern_that_starts_at_the_root_is_known(preset, pattern, anchored):
    assert PRESETS[preset].is_anchored(pattern) is anchored


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"results": [{"check_id": "a"}], "errors": [], "paths": {"scanned": []}}',
        '{"results": [], "errors": [{"level": "error", "type": "Fatal error"}], "paths": {"scanned": []}}',
        '{"version": "2.1.0", "runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}',
        '{"version": "2.1.0", "runs": [3]}',
    ],
)
def test_a_report_of_a_failure_is_not_read_as_no_findings(text):
    with pytest.raises(BadReport):
        read_report(text, PRESETS["semgrep"].results)


def test_an_error_is_about_the_case_that_it_names_whatever_its_words():
    errors = [{"type": "Rule timed out", "rule_id": "slow", "path": "case"}]
    errors += [{"type": "Bad pattern", "rule_id": "bad", "path": "rules.yaml"}]
    text = json.dumps({"results": [], "errors": errors, "paths": {"scanned": ["case"]}})
    report = read_report(text, PRESETS["semgrep"].results, {"case": "case"}.get)
    assert (report.failed["case"].reason, report.refused) == ("timeout", {"bad"})


def test_rules_that_a_gitleaks_config_leans_on_are_kept_out_of_the_groups(project):
    top = "[extend]\npath = 'base.toml'\n[[allowlists]]\ntargetRules = ['aimed']\nregexes = ['x']\n"
    top += "[[rules]]\nid = 'amended'\nentropy = 3\n"
    base = "".join(f"[[rules]]\nid = '{name}'\nregex = 'a'\n" for name in ("aimed", "amended", "free"))
    _, policy = opened(project, {"top.toml": top, "base.toml": base}, preset="gitleaks")
    assert [rule.id for rule in policy.rules if rule.direction is Direction.FLAG] == ["free"]


def test_a_json_file_beside_the_rules_is_a_test_file(project):
    project.write("rules/r.yaml", SEMGREP)
    project.write("rules/r.json", '{\n// ruleid: nested\n"a": 1}')
    (project.root / "rules/logo.png").write_bytes(b"\x89PNG\0\0\xff\xfe\x80")
    project.policy(kind="scanner", preset="semgrep", files=["rules"], corpus=["rules"])
    found = Project(project.root)
    assert [case.id for case in found.corpus(found.policies()[0]).cases] == ["rules/r.json:3"]


def test_a_stopword_or_a_plain_regex_is_seen_to_match_inside_a_word(project):
    config = "[allowlist]\nstopwords = ['example']\n[[rules]]\nid = 'key'\nregex = 'k.y_'\n"
    found, policy = opened(project.cases(ok=["key_example1"]), {"g.toml": config}, preset="gitleaks")
    [case] = found.corpus(policy).cases
    suspects = Suspects(policy.rules, Control([case]), found.placeholders, traced=False)
    assert [rule.id for rule in suspects.matching(case)] == ["example", "key"]
