"""Sweeps on the real gitleaks, with made-up rules."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("gitleaks")
RUN = "gitleaks detect --no-git --source {cases} --report-path {report}"


def rule(name, regex, more=""):
    return f"[[rules]]\nid = '{name}'\ndescription = '{name}'\nregex = '{regex}'\n{more}\n"


def policy(project, config, **keys):
    project.write("leaks.toml", config)
    return project.policy(**{"kind": "scanner", "preset": "gitleaks", "files": ["leaks.toml"], **keys})


def agreed(project):
    swept = project.ablate()
    assert swept.rules == project.ablate("--exhaustive", "--no-cache").rules
    assert not swept.json["warnings"]
    return swept


def test_a_generic_rule_that_takes_over_is_seen_among_many_rules(project):
    config = "[allowlist]\nregexes = ['sample', 'samp.e', 'dummy', 'unused']\n"
    config += rule("generic-pin", r"pin = (\w+)") + rule("noisy", "hello")
    config += rule("own-list", r"own_\w+", "[rules.allowlist]\nregexes = ['own_ok']")
    config += "".join(rule(f"v{number}", f"v{number}_[a-z]+") for number in range(40))
    flag = [f"{'pin = ' * (number < 10)}v{number}_abc" for number in range(35)] + ["own_x"]
    swept = agreed(policy(project, config).cases(flag=flag, ok=["v1_sample", "v2_dummy", "own_ok", "hello"]))
    expected = ["unmeasured/redundant"] * 10 + ["load-bearing"] * 25 + ["unmeasured/no-case"] * 5
    assert swept.verdicts == {f"v{number}": verdict for number, verdict in enumerate(expected)} | {
        "sample": "unmeasured/redundant",
        "samp-e": "unmeasured/redundant",
        "dummy": "load-bearing",
        "unused": "unmeasured/no-case",
        "generic-pin": "unmeasured/redundant",
        "noisy": "broken/no-case",
        "own-list": "load-bearing",
    }
    assert swept.rules["v3"]["partners"] == ["generic-pin"]


def test_a_rule_of_the_default_config_stands_in_for_one_of_the_users(project):
    config = "[extend]\nuseDefault = true\n" + rule("mine", "ghp_[a-z0-9]+") + rule("other", "other_[a-z]+")
    policy(project, config).cases(flag=["ghp_@NOTHING@" + "abcdefghijklmnopqrstuvwxyz0123456789", "other_x"])
    swept = agreed(project)
    assert swept.verdicts == {"mine": "unmeasured/redundant", "other": "load-bearing"}
    assert "no rule" in swept.rules["mine"]["note"]


def test_an_extended_file_is_swept_too(project):
    project.write("base/all.toml", rule("base", "base_[a-z]+") + rule("both", "both_[a-z]+"))
    config = "[extend]\npath = 'base/all.toml'\n" + rule("top", "(?:top|both)_[a-z]+")
    policy(project, config, files=["leaks.toml", "base/all.toml"]).cases(flag=["base_x", "top_x", "both_x"])
    assert agreed(project).verdicts == {
        "top": "load-bearing",
        "base": "load-bearing",
        "both": "unmeasured/redundant",
    }


def test_paths_count_from_the_root_and_only_where_a_case_gives_one(project):
    config = "[allowlist]\npaths = ['^docs/', 'tmp', 'txt$']\n" + rule("key", "key_[a-z]+")
    flag = ["key_a", {"text": "key_b", "path": "src/docs/a"}, {"text": "x\nkey_c", "line": 2}]
    ok = [{"text": text, "path": "docs/a"} for text in ("key_d", "key_e")] + [{"text": "x\nkey_c", "line": 1}]
    swept = agreed(policy(project, config).cases(flag=flag, ok=ok))
    assert (swept.json["baselines"][0]["recall"], swept.json["baselines"][0]["precision"]) == (100, 100)
    assert len(swept.rules["docs"]["lost"]) == 2
    # The cases at docs/a take a run each in two baselines, the canary and the removal. Four repeats follow.
    assert project.ablate("--no-cache", "--rule", "key").json["engine_runs"] == 2 * 4 + 4


def test_a_file_that_gitleaks_passes_over_in_silence_is_no_pass(project):
    swept = policy(project, rule("key", "key_[a-z]+")).cases(flag=["%PDF key_a"], ok=["plain"]).ablate()
    assert swept.verdicts == {"key": "inconclusive/indeterminate"}


def test_a_command_that_forgets_the_config_is_refused(project):
    policy(project, rule("key", "key_[a-z]+"), run=RUN).cases(flag=["key_a"])
    assert project.ablate().slug == (3, "copy-not-read")


def test_a_config_that_gitleaks_refuses_scores_nothing(project):
    assert policy(project, rule("key", "(?<!x")).cases(flag=["key_a"]).ablate().slug == (3, "baseline-failed")


def test_its_sarif_is_read_without_a_preset_and_shows_no_finding(project):
    run = f"{RUN} --config {{config}} --report-format sarif --verbose"
    policy(project, rule("key", "key_[a-z]+") + rule("idle", "idle_"), preset=None, run=run)
    project.write("cases.jsonl", json.dumps({"input": "key_hushhush", "label": "flag"}))
    swept = agreed(project)
    assert swept.verdicts == {"key": "load-bearing", "idle": "unmeasured/no-case"}
    assert "hushhush" not in swept.stdout + swept.stderr


def test_a_case_does_not_take_the_place_of_an_extended_config(project):
    project.write("base/all.toml", rule("base", "key_[a-z]+"))
    config = "[extend]\npath = 'base/all.toml'\n[allowlist]\npaths = ['^docs/']\n" + rule("top", "key_[a-z]+")
    ok = [{"text": "# nothing", "path": path} for path in ("base/all.toml", "base")]
    swept = policy(project, config).cases(flag=["key_a"], ok=ok).ablate()
    assert swept.verdicts["top"] == "unmeasured/redundant"
    assert len(swept.json["baselines"][0]["left_out"]) == 2
