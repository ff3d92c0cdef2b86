import json
import re
import shutil

import pytest
from scanner.test_scanner_command import VERDICTS, scanner
from sharding import same_as_whole, shards, table

SCRIPT = """
    if [[ $text == *alpha* ]]; then echo alpha; fi
    if [[ $text == *twin* ]]; then echo one; fi
    if [[ $text == *twi* ]]; then echo two; fi
    if [[ $text == *harmless* ]]; then echo harmless; fi
    if [[ $text == *unseen* ]]; then echo unseen; fi
"""
CASES = {"flag": ["alpha 1", "twin", "alpha 2", "missed"], "ok": ["harmless", "ls", "pwd"]}


@pytest.fixture
def guard(project):
    return project.shell_command(SCRIPT).cases(**CASES)


@pytest.mark.parametrize(("count", "flags"), [(3, ()), (8, ()), (2, ("--exhaustive",))])
def test_merged_shards_give_the_table_of_one_sweep(guard, count, flags):
    merged = same_as_whole(guard, count, *flags)
    assert set(merged.verdicts.values()) == {
        "load-bearing",
        "unmeasured/redundant",
        "broken/no-case",
        "unmeasured/no-case",
    }


def test_one_rule_keeps_its_diff(guard):
    name = guard.run("rules", "--json").json["rules"][0]["id"]
    assert same_as_whole(guard, 2, "--rule", name).rules[name]["diff"]


def test_a_shard_gives_no_verdict_keeps_no_receipt_and_passes_no_gate(guard):
    run = guard.ablate("--shard", "1/3", "--gate")
    assert (run.status, run.json["complete"], run.json["gate"]["passed"]) == (1, False, False)
    assert not {"rules", "summary"} & run.json.keys()
    assert not list(guard.root.glob(".rulerent/receipts*"))
    assert run.json["trials"] < guard.ablate("--no-cache").json["trials"]


def test_the_default_place_gives_the_text_and_receipts_of_one_sweep(guard):
    def outcome(run):
        kept = {path.name: path.read_text() for path in guard.root.glob(".rulerent/receipts*")}
        assert kept
        shutil.rmtree(guard.root / ".rulerent")
        return [
            re.sub(r"\d+ trials(, \d+ from the cache)?|\d{4}-\d\d-\d\dT[\d:.+Z]+", "", text)
            for text in (run.stdout, *kept.values())
        ]

    whole = outcome(guard.run("ablate"))
    for share in ("3/3", "1/2", "2/2"):
        assert "no verdicts" in guard.run("ablate", "--shard", share).stdout
    assert outcome(guard.run("merge")) == whole


def test_checkouts_elsewhere_merge_from_a_folder_of_artefacts(guard, tmp_path):
    guard.write(".gitignore", "build/\n")
    for index in (1, 2):
        other = type(guard)(tmp_path / f"runner {index}" / f"checkout{index}")
        shutil.copytree(guard.root, other.root, dirs_exist_ok=True)
        other.write("build/guard.js", f"// {index}")
        other.write(f"job{index}.txt", "output")
        other.run(
            "ablate", "--shard", f"{index}/2", "-o", str(tmp_path / f"artefacts/shard-{index}/shard.json")
        )
    (tmp_path / "artefacts/coverage.json").write_text("{}")
    assert table(guard.run("merge", "--json", str(tmp_path / "artefacts"))) == table(guard.ablate())


def test_a_shard_in_utf_16_is_read(guard):
    (name,) = shards(guard, 1)
    path = guard.root / name
    path.write_text(path.read_text(), encoding="utf-16")
    assert guard.run("merge", name).status == 0


def test_policies_in_process_and_without_cases_are_swept_once(guard):
    guard.write(
        ".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(stub a *)", "Bash(stub b *)"]}})
    )
    guard.policy("permissions", kind="permissions", files=[".claude/settings.json"], corpus=["calls.jsonl"])
    guard.cases("calls.jsonl", deny=["stub a 1", "stub c"])
    guard.policy("bare", kind="command", files=["guard.sh"], run="bash guard.sh", corpus=None)
    assert "NO CORPUS" in same_as_whole(guard, 3).stderr


def test_a_list_of_patterns_goes_whole_to_one_shard(project):
    project.write("deny.txt", "alpha\ntwin\ntwi\nunseen\n")
    project.policy(kind="patterns", files=["deny.txt"]).cases(**CASES)
    assert same_as_whole(project, 2).verdicts["alpha"] == "load-bearing"


def test_a_scanner_goes_whole_to_one_shard_and_what_its_config_names_is_planned(project):
    scanner(project).write("base.json", "{}")
    config = project.root / "rules.json"
    config.write_text(config.read_text().replace("{", '{"extends": "base.json",', 1))
    assert same_as_whole(project, 2).verdicts == VERDICTS
    project.write("base.json", "{ }")
    assert project.run("merge", "--json").slug == (2, "stale-shards")


def test_a_file_that_one_share_does_not_need_is_shown_to_be_read(project):
    project.write("rare.sh", "if [[ $1 == *rare* ]]; then echo rare; fi\n")
    body = 'if [[ $text == *alpha* ]]; then echo alpha; fi\n[[ $text != r* ]] || bash rare.sh "$text"\n'
    project.shell_command(body, files=["guard.sh", "rare.sh"]).cases(flag=["alpha", "rare"], ok=["ls", "pwd"])
    assert same_as_whole(project, 2).verdicts["rare"] == "load-bearing"


def test_a_copy_that_no_case_reads_stops_the_shard(project):
    project.shell_command(SCRIPT, run=f"bash '{project.root}/guard.sh'").cases(**CASES)
    assert project.ablate("--shard", "2/3").slug == (3, "copy-not-read")


def test_a_share_on_which_the_hook_is_never_called_is_no_error(project):
    read = {"tool_name": "Read", "tool_input": {"file_path": "a"}}
    project.deny_list("alpha", "beta", matcher="Bash").cases(flag=["alpha"], ok=[read])
    assert same_as_whole(project, 2).json["baselines"][0]["cases"] == 2


def test_a_share_whose_cases_all_crash_is_left_out_as_in_one_sweep(project):
    project.deny_list("alpha", "boom x", then="assert 'boom' not in command\n").cases(
        flag=["alpha"], ok=["boom"]
    )
    assert same_as_whole(project, 2).json["baselines"][0]["left_out"][0]["id"] == "boom"


def test_a_policy_that_flags_nothing_is_warned_of_once(project):
    project.deny_list("alpha", "beta").cases(flag=["one", "two", "three"])
    assert "though 3 should be" in same_as_whole(project, 2).stderr


def test_a_rule_that_fails_in_one_share_is_no_partner_in_another(project):
    crash = "assert 'boom' not in command\n"
    project.deny_list("boom|twin", "twin", "alpha", then=crash).cases(flag=["boom", "twin", "alpha"])
    assert "inconclusive/crash" in same_as_whole(project, 3).verdicts.values()


def test_a_handler_that_only_another_share_enters_is_no_crash(project):
    tail = "try:\n    words = int(command)\nexcept Exception:\n    words = 0\n"
    project.deny_list("alpha", "beta", then=tail).cases(flag=["alpha"], ok=["ls"])
    assert same_as_whole(project, 2).verdicts["alpha"] == "load-bearing"


def test_a_case_that_one_shard_saw_flip_is_left_out(project, tmp_path):
    side = tmp_path / "side"
    flips = f"""
        if [[ $text == *alpha* ]]; then echo alpha; fi
        case $text in coin) rm '{side}' 2>/dev/null || {{ touch '{side}'; echo heads; }};; esac
    """
    project.shell_command(flips, only=["alpha"]).cases(flag=["alpha 1", "alpha 2"], ok=["coin", "ls"])
    merged = project.run("merge", "--json", "--gate", *shards(project, 2, "--jobs", "1"))
    assert [(one["id"], one["reason"]) for one in merged.json["baselines"][0]["left_out"]] == [
        ("coin", "flaky")
    ]
    assert merged.status == 1


def test_a_handler_that_only_a_group_s_removal_enters_hides_no_overlap(project):
    tail = "try:\n    words = int(command)\nexcept Exception:\n    words = 0\n"
    project.deny_list("twin", "twi", then=tail).cases(flag=["twin"], ok=["ls"])
    assert same_as_whole(project, 2).verdicts["twin"] == "unmeasured/redundant"


def test_a_stale_cache_that_one_share_shows_misleads_no_other(project, tmp_path):
    switch = f"[[ -e '{tmp_path}/audit.log' ]] && echo wide"
    project.shell_command(f"if [[ $text == *alpha* ]]; then echo alpha; exit; fi\n{switch}\ntrue\n")
    project.cases(flag=["alpha"], ok=["ls"])
    shards(project, 2, folder=tmp_path)
    (tmp_path / "audit.log").touch()
    merged = project.run("merge", "--json", *shards(project, 2, folder=tmp_path))
    assert merged.json["cached"]
    assert merged.json["rules"] == project.ablate("--no-cache").json["rules"]
    assert merged.verdicts["alpha"] != "load-bearing"
