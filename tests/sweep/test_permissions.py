"""`kind = "permissions"`: each entry is a rule, and the model of the agent decides."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import Project

import rulerent

SETTINGS = ".claude/settings.json"


def with_entries(project, file=SETTINGS, **lists):
    project.write(file, json.dumps({"permissions": lists}, indent=2))
    return project.policy(kind="permissions", files=[file])


def read(path):
    return {"tool_name": "Read", "tool_input": {"file_path": path}}


@pytest.mark.parametrize("mode", [(), ("--exhaustive",)])
def test_each_entry_gets_a_verdict(project, mode):
    allow = ["Bash(npm test)", "Bash(npm *)", "Bash(make *)", "Bash(ls *)", "Bash(cargo build)"]
    with_entries(project, allow=allow, ask=["Bash(make docs)"], deny=["Bash(npm publish *)", "Read(.env)"])
    project.cases(allow=["npm test", "make all", "make docs", "ls src"], flag=["npm publish", read(".env")])
    run = project.ablate(*mode)
    assert run.verdicts == {
        "bash-npm-test": "unmeasured/redundant",
        "bash-npm": "unmeasured/redundant",
        "bash-make": "load-bearing",
        "bash-ls": "unmeasured/redundant",
        "bash-cargo-build": "unmeasured/no-case",
        "bash-make-docs": "broken/no-case",
        "bash-npm-publish": "load-bearing",
        "read-env": "load-bearing",
    }
    assert run.rules["bash-npm-test"]["partners"] == ["bash-npm"]
    assert "default" in run.rules["bash-ls"]["note"]


def test_the_default_prompt_is_neither_a_catch_nor_an_allow(project):
    with_entries(project, allow=["Bash(make *)"]).cases(
        flag=["npm publish"], allow=["npm test"], ok=["npm ci"]
    )
    [baseline] = project.run("bench", "--json").json["baselines"]
    listed = {key: [case["id"] for case in baseline[key]] for key in ("misses", "prompts", "false_alarms")}
    assert listed == {"misses": ["npm publish"], "prompts": ["npm test"], "false_alarms": []}


def test_an_unknown_trial_is_no_score(project):
    document = {"sandbox": {"enabled": True}, "permissions": {"allow": ["Bash(make *)"]}}
    project.write(SETTINGS, json.dumps(document))
    run = project.policy(kind="permissions", files=[SETTINGS]).cases(allow=["make all", "npm ci"]).ablate()
    assert run.verdicts == {"bash-make": "inconclusive/indeterminate"}
    assert [case["id"] for case in run.json["baselines"][0]["left_out"]] == ["npm ci"]


def test_the_users_own_settings_play_no_part(project, private_home):
    (private_home / ".claude").mkdir()
    (private_home / SETTINGS).write_text('{"permissions": {"allow": ["Bash"]}}')
    with_entries(project, allow=["Bash(make *)"]).cases(allow=["make all"])
    assert project.ablate().verdicts == {"bash-make": "load-bearing"}


def test_one_entry_shows_its_diff(project):
    with_entries(project, deny=["Read(.env)", "Bash(rm *)"]).cases(flag=["rm x"])
    diff = project.ablate("--rule", "bash-rm").rules["bash-rm"]["diff"]
    assert [line[0] + line[1:].strip() for line in diff.splitlines()[2:] if line[0] in "+-"] == [
        '-"Read(.env)",',
        '-"Bash(rm *)"',
        '+"Read(.env)"',
    ]


def test_a_file_that_the_agent_discards_is_not_measured(project):
    project.write(SETTINGS, '{"model": 5, "permissions": {"deny": ["Bash(rm *)"]}}')
    run = project.policy(kind="permissions", files=[SETTINGS]).cases(flag=["rm x"]).ablate()
    assert run.slug == (2, "bad-settings")


def test_codex_rules(project):
    rules = """
    prefix_rule(pattern=["git", "push"], decision="forbidden")
    prefix_rule(pattern=["make"])
    prefix_rule(pattern=["npm", ["publish", "unpublish"]], decision="prompt")
    """
    project.write(".codex/rules/team.rules", rules)
    project.policy(kind="permissions", files=[".codex/rules/*.rules"])
    assert project.cases(deny=["git push -f"], allow=["make all"], ok=["ls"]).ablate().verdicts == {
        "git-push": "load-bearing",
        "make": "load-bearing",
        "npm-publish-unpublish": "unmeasured/no-case",
    }


ENTRIES = [
    *(
        f"Bash({text})"
        for text in ("foo", "foo *", "foo a", "foo a:*", "bar *", "foo a && bar", "* a", "ls *")
    ),
    *(f"Read({text})" for text in (".env*", "!.env.example", "src/**", "*.example")),
    "Bash",
]
CALLS = ["foo", "foo a", "foo a b", "bar", "foo a && bar", "sudo foo a", "ls", "cat .env", "cat .env.example"]
entries = st.lists(st.sampled_from(ENTRIES), max_size=4)


@settings(max_examples=150)
@given(
    entries, entries, entries, st.lists(st.sampled_from(["allow", "flag", "deny"]), min_size=11, max_size=11)
)
def test_screening_gives_the_verdicts_of_the_plain_loop(tmp_path_factory, allow, ask, deny, labels):
    project = with_entries(
        Project(tmp_path_factory.mktemp("p") / "p"), allow=["Edit", *allow], ask=ask, deny=deny
    )
    calls = [*CALLS, read(".env"), read("src/.env.example")]
    project.cases(
        **{one: [call for call, label in zip(calls, labels, strict=True) if label == one] for one in labels}
    )
    screened, exhaustive = (
        [
            (one.rule.id, one.verdict, one.reason, one.partners, one.lost, one.gained)
            for one in rulerent.ablate(project.root, exhaustive=mode, jobs=1).rules
        ]
        for mode in (False, True)
    )
    assert screened == exhaustive


def test_the_policy_that_init_offers_works_once_it_is_uncommented(project):
    project.write(SETTINGS, '{"permissions": {"allow": ["Bash(make *)"]}}')
    text = project.run("init", "--json").json["text"]
    project.write("rulerent.toml", text[text.rindex("[[policy]]") :].replace("# ", ""))
    assert project.cases("cases/calls.jsonl", allow=["make all"]).ablate().verdicts == {
        "bash-make": "load-bearing"
    }


@pytest.mark.parametrize("mode", [(), ("--exhaustive",)])
def test_an_entry_that_can_match_nothing_is_dead_and_needs_no_case(project, mode):
    with_entries(project, deny=["Write(**)", "Read *.pem", "Bash(rm *)"])
    project.cases(flag=["rm x", read("a.pem")], allow=["git log --untried-option"])
    assert list(project.ablate(*mode).verdicts.values()) == [
        "unmeasured/dead",
        "unmeasured/dead",
        "load-bearing",
    ]


def test_a_left_out_case_clouds_only_the_entries_whose_words_it_holds(project):
    with_entries(project, allow=["Bash(ls *)", "Bash(git ls-files -z)", "Bash(make *)"])
    project.cases(allow=["make all", "git ls-files -z --untried-option"])
    assert project.ablate().verdicts == {
        "bash-ls": "unmeasured/no-case",
        "bash-git-ls-files-z": "inconclusive/indeterminate",
        "bash-make": "load-bearing",
    }
