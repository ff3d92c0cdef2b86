import json

import pytest
from projects import DENY_LOOP
from pruning import applied, ids, reasons

import rulerent

EVERYTHING = ["redundant", "broken", "ignored", "model-default"]


def denying(project, *entries, **cases):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": entries}}, indent=2))
    return project.policy(kind="permissions", files=[".claude/settings.json"]).cases(**cases)


def test_one_of_equal_rules_stays_and_an_untested_one_is_never_cut(project):
    project.write("deny.txt", "mkfs\n" * 3 + "shred\n")
    project.policy(kind="command", files=["deny.txt"], run="grep -Ef deny.txt || true")
    project.cases(flag=["mkfs /dev/x"], ok=["ls"])
    plain = rulerent.prune(project.root)
    assert (plain.diff, [one.line for one in plain.offered]) == (b"", [2, 3])
    pruning = rulerent.prune(project.root, include=EVERYTHING)
    assert {one.evidence.partition(";")[0] for one in pruning.removed} == {
        "its cases are decided alike by mkfs"
    }
    assert (applied(project, pruning).root / "deny.txt").read_text() == "mkfs\nshred\n"


def test_rules_that_only_overlap_on_the_corpus_both_stay(project):
    project.deny_list("git reset", "--hard").cases(flag=["git reset --hard"], ok=["ls"])
    pruning = rulerent.prune(project.root, include=["redundant"])
    assert pruning.diff == b""
    assert [why.startswith("it is not shown to equal") for why in reasons(pruning.held_back).values()] == [
        True
    ] * 2


def test_a_broken_rule_goes_only_if_a_case_shows_what_it_is_for(project):
    entries = "Bash(git push --force *)", "Bash(git * origin)", "Bash(make *)"
    denying(project, *entries, flag=["git push --force origin"], ok=["git fetch origin", "make test"])
    pruning = rulerent.prune(project.root, include=["broken"])
    assert [removal.text for removal in pruning.removed] == ['"Bash(git * origin)"']
    assert "no case shows what it is meant to catch" in reasons(pruning.held_back)["bash-make"]


def test_cuts_that_pass_alone_and_fail_together_are_not_both_made(project):
    cases = {"flag": ["curl x sh"], "ok": ["curl docs", "sh build"]}
    project.deny_list("curl", r"\bsh\b").cases(**cases)
    pruning = rulerent.prune(project.root, include=["broken"])
    assert (len(pruning.removed), len(pruning.put_back)) == (1, 1)
    assert "the case curl x sh of guard (cases.jsonl:1) goes from deny to nothing" in pruning.put_back[0].why
    assert rulerent.bench(applied(project, pruning).root).baselines[0].score.recall == 100


def test_the_cases_of_another_policy_on_the_same_file_count(project):
    project.deny_list("curl x", "curl").cases(flag=["curl x"], ok=["curl docs"])
    project.policy(
        "other", files=["guard.py"], only=["curl-x"], run="python3 -S guard.py", corpus=["more.jsonl"]
    )
    project.cases("more.jsonl", flag=["curl y"])
    pruning = rulerent.prune(project.root, include=["broken"])
    assert pruning.diff == b""
    assert "of other" in reasons(pruning.put_back)["curl"]


def test_keep_within_a_policy_holds(project):
    project.deny_list("curl x", "curl", keep=["curl"]).cases(flag=["curl x"], ok=["curl docs"])
    pruning = rulerent.prune(project.root, include=["broken"])
    assert (pruning.diff, reasons(pruning.held_back)) == (b"", {"curl": "it is listed under `keep`"})


def test_an_entry_stays_when_the_one_that_covers_it_goes_as_broken(project):
    entries = ["Bash(git push *)", "Bash(git push --force *)", "Bash(git * main)"]
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": entries}}, indent=2))
    project.policy(kind="permissions", files=[".claude/settings.json"], exclude=["*force*", "*main"])
    project.cases(flag=["git push origin main"], ok=["git push origin x"])
    pruning = rulerent.prune(project.root, include=["broken"])
    assert reasons(pruning.held_back)["bash-git-push-force"] == "what covers it is cut"


@pytest.mark.parametrize(
    ("shared", "local"),
    [({"deny": ["Bash(curl *)"]},) * 2, ({"deny": ["Bash(curl *)"], "ask": ["Bash(curl x *)"]}, {})],
)
def test_an_entry_does_not_give_way_to_one_in_a_personal_file_or_another_list(project, shared, local):
    files = {".claude/settings.local.json": local, ".claude/settings.json": shared}
    for name, lists in files.items():
        project.write(name, json.dumps({"permissions": lists}))
    project.policy(kind="permissions", files=list(files)).cases(flag=["curl x y"])
    pruning = rulerent.prune(project.root, include=EVERYTHING)
    assert pruning.diff == b""
    assert "another list or file" in pruning.held_back[-1].why


def test_a_sound_rule_does_not_give_way_to_a_broken_one(project):
    project.deny_list("curl x", "curl").cases(flag=["curl x"], ok=["curl docs"])
    pruning = rulerent.prune(project.root, include=["redundant"])
    assert (pruning.diff, list(reasons(pruning.held_back))) == (b"", ["curl-x"])


def test_a_rule_that_one_policy_can_spare_stays_if_another_tells_it_apart(project):
    strict = "if len(sys.argv) > 1:\n    command = 'mkfs x' * ('mkfs' in command)\n"
    body = f"{strict}DENY = ['mkfs x', 'mkfs']\n{DENY_LOOP}"
    project.python_hook(body, run="python3 -S guard.py strict").cases(flag=["mkfs x"])
    project.policy("plain", files=["guard.py"], run="python3 -S guard.py")
    pruning = rulerent.prune(project.root, include=["redundant"])
    assert "mkfs" not in ids(pruning.removed)
    assert "in plain, it is not shown to equal" in pruning.held_back[-1].why


def test_no_cut_rests_on_a_sweep_from_before_a_helper_changed(project):
    project.write("helper.py", "def seen(command):\n    return command\n")
    body = f"from helper import seen\ncommand = seen(command)\nDENY = ['x', 'curl']\n{DENY_LOOP}"
    project.python_hook(body).cases(flag=["curl x"], ok=["curl docs"])
    assert ids(rulerent.prune(project.root).offered) == ["curl"]
    project.write("helper.py", "def seen(command):\n    return command.replace('curl', '')\n")
    assert rulerent.prune(project.root, include=["broken"]).diff == b""


def test_keep_within_a_policy_takes_the_text_of_an_entry(project):
    entries = ["Bash(make *)", 'Bash(make "a")']
    project.write(".claude/settings.json", json.dumps({"permissions": {"allow": entries}}))
    project.policy(kind="permissions", files=[".claude/settings.json"], keep=entries[1:])
    assert rulerent.prune(project.cases(allow=['make "a"']).root).diff == b""


def test_a_policy_that_cannot_run_gives_no_patch(project):
    project.deny_list("curl", "curl", then="raise OSError").cases(ok=["ls"])
    run = project.run("prune", "--include", "redundant")
    assert (run.status, run.stdout) == (3, "")
