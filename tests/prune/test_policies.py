import json

from pruning import applied, ids, reasons

import rulerent

EVERYTHING = ["redundant", "broken", "ignored", "model-default"]


def denying(project, *entries, **cases):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": entries}}, indent=2))
    return project.policy(kind="permissions", files=[".claude/settings.json"]).cases(**cases)


def test_one_of_equal_rules_stays_and_an_untested_one_is_never_cut(project):
    project.deny_list("mkfs", "(mkfs)", "(?:mkfs)", "shred").cases(flag=["mkfs /dev/x"], ok=["ls"])
    plain = rulerent.prune(project.root)
    assert (plain.diff, ids(plain.offered)) == (b"", ["mkfs~3", "mkfs~2"])
    applied(project, rulerent.prune(project.root, include=EVERYTHING))
    assert "DENY = ['mkfs'," in (project.root / "guard.py").read_text()
    assert project.ablate().verdicts == {"mkfs": "load-bearing", "shred": "unmeasured/no-case"}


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
    assert "no case exercises it" in reasons(pruning.held_back)["bash-make"]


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


def test_a_policy_that_cannot_run_gives_no_patch(project):
    project.deny_list("curl", "curl", then="raise OSError").cases(ok=["ls"])
    run = project.run("prune", "--include", "redundant")
    assert (run.status, run.stdout) == (3, "")
