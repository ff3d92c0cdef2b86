import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.agents.claude.permissions import Permissions


@pytest.fixture
def model(launch, settings):
    return lambda mode=None, **given: Permissions(launch, settings(**given), mode=mode, trusted=True)


def run(permissions, command):
    return permissions.decide("Bash", {"command": command})


def test_a_chain_names_a_rule_for_each_part_that_needs_one(model):
    ruling = run(model(allow=["Bash(foo *)", "Edit(out)", "Bash(bar:*)"]), "foo && ls | bar > out")

    assert ruling.decision == "allow"
    assert [(place.line, place.text) for place in ruling.rules] == [
        (4, "Bash(foo *)"),
        (6, "Bash(bar:*)"),
        (5, "Edit(out)"),
    ]


@pytest.mark.parametrize(("command", "decision"), [("ls", "allow"), ("make", "ask"), ("ls\nls", "ask")])
def test_a_default_names_no_rule(model, command, decision):
    ruling = run(model(allow=["Bash(foo *)"]), command)

    assert (ruling.decision, ruling.rules) == (decision, ())


def test_an_ask_rule_is_named_even_where_the_default_would_ask(model):
    assert [place.text for place in run(model(ask=["Bash(rm *)"]), "rm .git/x").rules] == ["Bash(rm *)"]


def test_a_variant_leaves_the_original_alone(model):
    whole = model(allow=["Bash(foo *)"], deny=["Bash(foo a)", "Bash(foo a)"])
    _, first, second = whole.entries

    variants = [whole.without([first, second]), whole.without([first]), whole]

    assert [run(variant, "foo a").decision for variant in variants] == ["allow", "deny", "deny"]
    assert variants[1].entries == (whole.entries[0], second)


def test_project_allows_wait_for_trust(launch, settings):
    files = settings(allow=["Bash(foo)"])
    before = Permissions(launch, files)
    state = {"projects": {str(launch.root): {"hasTrustDialogAccepted": True}}}
    (launch.home / ".claude.json").write_text(json.dumps(state))

    assert (run(before, "foo").decision, run(Permissions(launch, files), "foo").decision) == ("ask", "allow")


def test_the_local_mode_outranks_the_users(model):
    modes = {"local": "dontAsk", "user": "acceptEdits"}

    assert (
        model(**{scope: {"permissions": {"defaultMode": modes[scope]}} for scope in modes}).mode == "dontAsk"
    )


def test_paths_start_where_the_shell_stands(launch, model):
    permissions = model(deny=["Read(/sub/key)"])

    assert permissions.decide("Bash", {"command": "cat key"}, cwd=launch.root / "sub").decision == "deny"
    assert run(permissions, "cat key").decision == "allow"


def test_a_relative_deny_also_holds_in_an_additional_directory(launch, settings, tmp_path):
    permissions = Permissions(launch, settings(deny=["Read(.env)"]), add_dirs=[tmp_path / "other"])

    assert permissions.decide("Read", {"file_path": str(tmp_path / "other/.env")}).decision == "deny"


@pytest.mark.parametrize(
    ("setup", "tool", "fields"),
    [
        ({"mode": "auto"}, "Bash", {"command": "make"}),
        ({"project": {"sandbox": {"enabled": True}}}, "Bash", {"command": "make"}),
        ({}, "Bash", {"command": "git log --untried"}),
        ({"allow": ["Bash"], "deny": ["Bash(bar *)"]}, "Bash", {"command": 'bar "open'}),
        ({}, "Bash", {"command": "a" * 20_000}),
        ({}, "Bash", {"command": 5}),
        ({}, "SomeNewTool", {}),
        ({}, "WebFetch", {"url": "https://docs.python.org/3/"}),
        ({"allow": ["Write"]}, "Write", {"file_path": ".untried"}),
    ],
    ids=range(9),
)
def test_what_was_not_observed_is_unknown(model, setup, tool, fields):
    assert model(**setup).decide(tool, fields).decision == "unknown"


def test_doubt_that_cannot_change_the_answer_is_no_obstacle(model):
    assert run(model(mode="auto", deny=["Bash(make *)"]), "make").decision == "deny"
    assert run(model(), "git log --untried && make").decision == "ask"


SHELL_TEXT = st.lists(
    st.sampled_from(
        [*" \n\\'\"$(){}[]<>|&;#*=!`~\0\ud800é", "foo", "cd ", "cat ", "sudo ", "<<E", "git ", "X="]
    )
).map("".join)


def test_any_text_gets_an_answer(launch, settings):
    files = settings(allow=["Bash(foo *)", "Edit(**)"], deny=["Bash(* | foo)", "Read(.env)"])

    @given(SHELL_TEXT, SHELL_TEXT)
    def check(text, specifier):
        rules = [f"{tool}({specifier})" for tool in ("Bash", "Read")]
        permissions = Permissions(launch, files, trusted=True, cli_deny=rules)
        assert run(permissions, text).why.endswith(".")
        assert permissions.decide("Write", {"file_path": text}).why.endswith(".")
        assert permissions.condition_holds(rules[0], "Bash", {"command": text}) in (True, False, None)

    check()


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("xargs -n1 foo a", "ask"),
        ("ls | xargs rm", "ask"),
        ("ls | xargs wc -l", "unknown"),
        ("uniq a.txt", "ask"),
        ("grep -A3 x a.txt", "allow"),
        ("find . -mtime -1", "allow"),
        ("head -n1 .env", "deny"),
        ("tail -n +2 .env", "deny"),
        ("cut -d= -f1 .env", "deny"),
        ("grep -A3 x .env", "deny"),
        ("stat -c .env", "unknown"),
    ],
)
def test_everyday_options_do_not_cloud_the_answer(model, command, decision):
    assert run(model(allow=["Bash(foo *)"], deny=["Read(.env)"]), command).decision == decision


@pytest.mark.parametrize(
    ("list_name", "entry", "line", "decision"),
    [
        ("deny", "Bash(foo * | bar)", "foo a | bar", "allow"),
        ("deny", "Bash(foo * | baz)", "foo a | baz", "deny"),
        ("deny", "Bash(foo a | bar)", "foo a | bar", "deny"),
        ("ask", "Bash(foo a && bar)", "foo a && bar", "allow"),
    ],
)
def test_only_an_exact_deny_stops_a_line_whose_commands_are_all_allowed(
    model, list_name, entry, line, decision
):
    assert run(model(allow=["Bash(foo *)", "Bash(bar)"], **{list_name: [entry]}), line).decision == decision


def test_an_allow_for_a_chain_that_starts_with_an_idle_cd_is_in_doubt(model, launch):
    line = f"cd {launch.cwd} && time foo"

    assert run(model(allow=[f"Bash({line})"]), line).decision == "unknown"
