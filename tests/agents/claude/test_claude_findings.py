import json

import pytest

from rulerent.agents.claude.findings import settings_findings
from rulerent.core.finding import Severity


@pytest.fixture
def findings(launch, settings):
    return lambda **given: settings_findings(launch, settings(**given))


MISSPELT = [
    ("Read ~/.ssh/**", "missing-parentheses", "Read(~/.ssh/**)"),
    ("Bash(rm *", "malformed-rule", "Bash(rm *)"),
    ("Bash()", "malformed-rule", "Bash"),
    ("bash(rm *)", "unknown-tool", "Bash(rm *)"),
    ("Bsah(rm *)", "unknown-tool", "Bash(rm *)"),
    ("Shell(rm *)", "unknown-tool", "Bash(rm *)"),
    ("Write(src/**)", "path-on-wrong-tool", "Edit(src/**)"),
    ("Read(/etc/passwd)", "single-slash-path", "Read(//etc/passwd)"),
    ("Read($HOME/.aws/**)", "variable-in-path", "Read(~/.aws/**)"),
    ("Read(src/../key)", "parent-in-path", "Read(./key)"),
    ("Read(*.{pem,key})", "braces-in-path", "Read(*.key)"),
    ("Read(~/)", "empty-path", "Read(~/**)"),
    ("Read(.env:*)", "colon-in-path", "Read(.env)"),
    ("Bash(command:rm *)", "field-in-rule", "Bash(rm *)"),
    ("Bash(git:* push)", "misplaced-colon", "Bash(git * push)"),
    ("Bash(git * --force:*)", "literal-star", "Bash(git * --force*)"),
    ("Bash(dd if=:*)", "prefix-ends-in-word", "Bash(dd if=*)"),
    ("WebFetch(https://ex.test/*)", "webfetch-form", "WebFetch(domain:ex.test)"),
    ("mcp__srv__get(*)", "mcp-form", "mcp__srv__get"),
]


@pytest.mark.parametrize(("text", "code", "spelling"), MISSPELT)
def test_a_deny_that_misses_is_an_error_with_a_sound_spelling(findings, text, code, spelling):
    (finding,) = findings(deny=[text])

    assert (finding.code, finding.severity, finding.line, finding.text) == (code, Severity.ERROR, 4, text)
    assert f"`{spelling}`" in finding.remedy
    assert not finding.removable
    assert findings(deny=[spelling]) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Bash(do)", "shell-fragment"),
        ("Bash(done)", "shell-fragment"),
        ("Bash(EOF)", "shell-fragment"),
        ("Bash(for f in *.py)", "shell-fragment"),
        ("Bash(git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\")", "saved-heredoc"),
        ("Bash(ps | grep *)", "operator-in-rule"),
        ("mcp__*", "mcp-form"),
        ("*", "tool-wildcard"),
    ],
)
def test_an_allow_that_misses_is_a_warning(findings, text, code):
    assert [(each.code, each.severity) for each in findings(allow=[text])] == [(code, Severity.WARNING)]


SOUND = [
    *(
        "Bash(curl * | sh)",
        "Bash(a && b)",
        "Bash(do*)",
        "Bash(docker:*)",
        "Bash(rm -rf /:*)",
        "Task(Explore)",
    ),
    *("Bash(rm -rf *:*)", "Bash(scp host:* *)", "Bash(command:*)", "Bash(run_in_background:true)", "mcp__*"),
    *("Read(/src/**)", "Read(routes/$id.tsx)", "Read({{name}}/**)", "Write(content:*key*)", "Write(*)", "B*"),
]


@pytest.mark.parametrize("text", SOUND)
def test_a_sound_deny_raises_no_alarm(findings, text):
    assert findings(deny=[text]) == []


def test_a_single_slash_is_right_for_a_folder_that_the_project_has(launch, findings):
    (launch.root / "tmp").mkdir()

    assert findings(deny=["Edit(/tmp/**)"]) == []
    assert [each.code for each in findings(deny=[f"Edit({launch.root}/a)"])] == ["single-slash-path"]


def test_a_misspelling_beside_the_right_spelling_loses_no_protection(findings):
    (finding,) = findings(deny=["Write(.env)", "Edit(.env)"])

    assert (finding.severity, finding.related.text) == (Severity.WARNING, "Edit(.env)")


@pytest.mark.parametrize(("scripts", "count"), [(["test:unit"], 1), (["test", "test:unit"], 0), ([], 0)])
def test_a_script_prefix_is_blamed_only_when_it_matches_no_script(launch, findings, scripts, count):
    (launch.root / "package.json").write_text(json.dumps({"scripts": dict.fromkeys(scripts, "x")}))

    assert len(findings(allow=["Bash(npm run test:*)"])) == count


def test_a_discarded_file_says_what_is_lost_and_what_else_is_wrong(findings):
    text = b'{"permissions": {\n// "a"\n"deny": ["Read(//a/*)",\n"Write(b)",],\n"allow": ["Read", "Read"]}}'

    voided, misspelt = findings(project=text)

    assert (voided.code, voided.severity, voided.line) == ("voided-settings", Severity.ERROR, 2)
    assert "2 deny rules, 2 allow rules" in voided.consequence
    assert (misspelt.code, misspelt.line) == ("path-on-wrong-tool", 4)


@pytest.mark.parametrize(
    ("lists", "code", "text", "related"),
    [
        ({"allow": ["Bash(a)", "Bash(a)"]}, "duplicate-entry", "Bash(a)", "Bash(a)"),
        ({"allow": ["Bash(git log:*)", "Bash(git *)"]}, "covered-entry", "Bash(git log:*)", "Bash(git *)"),
        (
            {"deny": ["Read(src/a/*.pem)", "Read(src/**)"]},
            "covered-entry",
            "Read(src/a/*.pem)",
            "Read(src/**)",
        ),
        ({"allow": ["mcp__s__get", "mcp__s"]}, "covered-entry", "mcp__s__get", "mcp__s"),
        ({"allow": ["Bash(rm a)"], "deny": ["Bash(rm *)"]}, "overridden-entry", "Bash(rm a)", "Bash(rm *)"),
        ({"allow": ["Bash(rm a)"], "ask": ["Bash(rm:*)"]}, "overridden-entry", "Bash(rm a)", "Bash(rm:*)"),
    ],
)
def test_a_redundant_entry_names_the_one_that_makes_it_so(findings, lists, code, text, related):
    (finding,) = findings(**lists)

    assert (finding.code, finding.text, finding.related.text, finding.removable) == (
        code,
        text,
        related,
        True,
    )


@pytest.mark.parametrize(
    "given",
    [
        {"ask": ["Bash(foo a)"], "deny": ["Bash(foo *)"]},
        {"allow": ["Bash(foo a && bar)", "Bash(foo *)"]},
        {"allow": ["Bash(find . -delete)", "Bash(find *)"]},
        {"deny": ["Read(*.txt)", "Read(!a.txt)", "Read(*.txt)"]},
        {"deny": ["Read", "Read(.env)"]},
        {"allow": ["Edit", "Edit(src/**)"]},
        {"allow": ["Bash(foo a)"], "user": {"permissions": {"allow": ["Bash(foo *)"]}}},
        {"allow": ["Bash(foo *)"], "local": {"permissions": {"allow": ["Bash(foo a)"]}}},
    ],
    ids=str,
)
def test_an_entry_that_only_seems_redundant_is_left_alone(findings, given):
    assert findings(**given) == []


def test_a_deny_that_holds_off_an_ask_is_not_covered(findings):
    found = findings(ask=["Bash(foo a)"], deny=["Bash(foo a)", "Bash(foo *)"])

    assert [(each.code, each.line) for each in found] == [("overridden-entry", 4)]


def test_what_rests_on_another_file_or_on_all_of_bash_is_not_removable(findings):
    rule = {"permissions": {"allow": ["Bash(foo)"]}}

    found = findings(allow=["Bash", "Bash(bar *)"], local=rule, user=rule)

    assert [(each.code, each.removable) for each in found] == [
        ("duplicate-entry", False),
        ("nearly-covered-entry", False),
    ]


@pytest.mark.parametrize("text", ["TaskDelete", "CronUpdate", "Browser(example.test)"])
def test_a_name_that_may_be_a_newer_tool_is_a_warning_that_says_so(findings, text):
    (finding,) = findings(deny=[text, "SendFeedback", "SubagentHandback"])

    assert (finding.code, finding.severity, finding.removable) == ("unknown-tool", Severity.WARNING, False)
    assert "newer tool" in finding.consequence


def test_an_escaped_closing_parenthesis_is_not_its_own_remedy(findings):
    (finding,) = findings(deny=["Read(C:\\keys\\)"])

    assert (finding.severity, finding.related) == (Severity.ERROR, None)


def test_a_local_allow_that_the_project_covers_is_noted_once_the_project_is_trusted(launch, findings):
    given = {"allow": ["Bash(foo *)"], "local": {"permissions": {"allow": ["Bash(foo a)"]}}}
    trust = {"projects": {str(launch.root): {"hasTrustDialogAccepted": True}}}
    (launch.home / ".claude.json").write_text(json.dumps(trust))

    (found,) = findings(**given)

    assert (found.code, found.text, found.removable) == ("nearly-covered-entry", "Bash(foo a)", False)
    assert "`Bash(foo *)`" in found.message
    assert "subfolder" in found.message


@pytest.mark.parametrize(("loser", "winner"), [("local", "project"), ("project", "user")])
def test_an_allow_that_loses_to_another_file_is_reported_but_not_removable(findings, loser, winner):
    allow, deny = {"permissions": {"allow": ["Bash(foo a)"]}}, {"permissions": {"deny": ["Bash(foo *)"]}}

    (found,) = findings(**{loser: allow, winner: deny})

    assert (found.code, found.text, found.removable) == ("overridden-here", "Bash(foo a)", False)
    assert found.related.text == "Bash(foo *)"


def test_a_key_on_the_line_that_voids_a_file_is_not_repeated(findings):
    (found,) = findings(project=b'{"env": {\n"API_KEY": "swordfish",\n}}')

    assert (found.line, found.text) == (2, '"API_KEY": "@REDACTED@",')


def test_a_deny_for_a_pipeline_whose_commands_are_all_allowed_is_an_error(findings):
    assert findings(allow=["Bash(curl *)"], deny=["Bash(curl * | sh)"]) == []

    (finding,) = findings(allow=["Bash(curl *)", "Bash(sh)"], deny=["Bash(curl * | sh)"])

    assert (finding.code, finding.severity, finding.removable) == ("pipeline-bypassed", Severity.ERROR, False)


def test_an_accent_saved_as_windows_1252_is_named(findings):
    (finding,) = findings(project='{"permissions": {"deny": ["Bash(echo caf\u00e9)"]}}'.encode("cp1252"))

    assert (finding.code, finding.severity) == ("not-utf-8", Severity.ERROR)
