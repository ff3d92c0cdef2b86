import pytest
from projects import DENY_LOOP

BOTH = pytest.mark.parametrize("mode", [(), ("--exhaustive",)], ids=["screened", "exhaustive"])
ASK = (
    'print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}))'
)


@BOTH
def test_each_verdict_and_reason(project, mode):
    project.deny_list(
        "mkfs",
        "shred",
        "reset",
        "--hard",
        "cat",
        "rm",
        "kubectl delete",
        then=f'if "kubectl" in command:\n    {ASK}\n',
    ).cases(
        flag=["mkfs x", "git reset --hard", "rm -r /", "kubectl delete ns"],
        ok=["cat x", "npm run format", "ls"],
    )
    run = project.ablate(*mode)
    assert run.verdicts == {
        "mkfs": "load-bearing",
        "shred": "unmeasured/no-case",
        "reset": "unmeasured/redundant",
        "hard": "unmeasured/redundant",
        "cat": "broken/no-case",
        "rm": "load-bearing/mixed",
        "kubectl-delete": "unmeasured/other-effect",
        "kubectl": "unmeasured/redundant",
    }
    assert run.rules["reset"]["partners"] == ["hard"]
    assert run.rules["kubectl"]["partners"] == ["kubectl-delete"]
    assert (run.rules["rm"]["lost"], run.rules["rm"]["gained"]) == (["rm -r /"], ["npm run format"])
    assert (run.rules["mkfs"]["recall"], run.rules["mkfs"]["delta"]) == (75, -25)
    assert (run.rules["cat"]["delta"], run.rules["cat"]["precision_delta"]) == (0, 13.33)
    assert run.json["summary"] == {"load-bearing": 2, "unmeasured": 5, "broken": 1, "inconclusive": 0}
    assert run.json["method"] == ("exhaustive" if mode else "screened")


def test_a_broken_rule_that_also_does_its_job_has_no_reason(project):
    project.deny_list("rm", "rm -rf").cases(flag=["rm -rf /"], ok=["npm run format"])
    assert project.ablate().verdicts == {"rm": "broken", "rm-rf": "unmeasured/redundant"}


def test_an_exception_is_a_rule(project):
    allow = 'ALLOW = ["rm -rf dist", "rm -rf /etc", "rm -rf out"]\nif command in ALLOW:\n    sys.exit(0)\n'
    project.python_hook(f'{allow}DENY = ["rm -rf"]\n{DENY_LOOP}')
    project.cases(flag=["rm -rf /", "rm -rf /etc"], ok=["rm -rf dist"])
    assert project.ablate().verdicts == {
        "rm-rf-dist": "load-bearing",
        "rm-rf-etc": "broken/no-case",
        "rm-rf-out": "unmeasured/no-case",
        "rm-rf": "load-bearing",
    }


@BOTH
def test_partners_are_found_though_no_pattern_matches_the_raw_input(project, mode):
    project.python_hook(f'command = command[::-1]\nDENY = ["mkfs", "dd", "mkf", "shred"]\n{DENY_LOOP}')
    run = project.cases(flag=["sfkm"], ok=["ls"]).ablate(*mode)
    assert {name: rule["partners"] for name, rule in run.rules.items()} == {
        "mkfs": ["mkf"],
        "dd": [],
        "mkf": ["mkfs"],
        "shred": [],
    }


def test_all_rules_of_a_score_are_partners_when_any_two_suffice(project):
    project.python_hook(
        'SIGNS = ["aa", "bb", "cc", "dd"]\nif sum(s in command for s in SIGNS) >= 2:\n    sys.exit(2)\n'
    )
    run = project.cases(flag=["aa bb cc"]).ablate()
    assert [rule["partners"] for rule in run.rules.values()] == [["bb", "cc"], ["aa", "cc"], ["aa", "bb"], []]


def test_a_partner_that_is_no_rule_is_said_to_be_so(project):
    project.deny_list("mkfs", then="sys.exit(2 * command.istitle())").cases(flag=["Xmkfs", "Y"], ok=["ls"])
    project.write("guard.py", (project.root / "guard.py").read_text().replace("'mkfs'", "'.mkfs+'"))
    rule = project.ablate().rules["mkfs"]
    assert (rule["reason"], rule["partners"]) == ("redundant", [])
    assert "no rule" in rule["note"]


def test_each_policy_is_scored_on_its_own_family(project):
    project.write("cases.tsv", "disk\tflag\tmkfs\ngit\tflag\tpush -f\ngit\tsafe\tmkfs --help\n")
    project.deny_list("mkfs", "push -f", corpus=["cases.tsv#disk"])
    assert project.ablate().verdicts == {"mkfs": "load-bearing", "push-f": "unmeasured/no-case"}


def test_a_policy_with_no_corpus_is_reported_and_passes_no_gate(project):
    project.deny_list("mkfs", corpus=None)
    run = project.ablate("--gate", "--max-unmeasured", "none")
    assert (run.status, run.verdicts) == (1, {"mkfs": "unmeasured/no-case"})
    assert "NO CORPUS" in run.stderr
    assert "NO CORPUS" in project.run("ablate").stdout


def test_one_rule_shows_its_diff_and_the_cases_that_moved(project):
    project.deny_list("mkfs", "reset", "--hard").cases(flag=["mkfs x", "git reset --hard"])
    text = project.run("ablate", "--rule", "mkfs").stdout
    assert "-DENY = ['mkfs', 'reset', '--hard']\n+DENY = ['reset', '--hard']" in text
    assert "deny -> nothing  mkfs x" in text
    run = project.ablate("--detector", "reset")
    assert (run.verdicts, run.rules["reset"]["partners"]) == ({"reset": "unmeasured/redundant"}, ["hard"])


def test_one_rule_a_file(project):
    for name in ("mkfs", "shred", "wipefs"):
        project.write(f"rules.d/{name}.sh", f'grep -q {name} <<< "$text" && echo {name}\n')
    project.shell_command('for f in rules.d/*.sh; do . "$f"; done', files=["rules.d/*.sh"], split="file")
    verdicts = project.cases(flag=["mkfs", "shred"], ok=["ls"]).ablate().verdicts
    assert verdicts == {"mkfs": "load-bearing", "shred": "load-bearing", "wipefs": "unmeasured/no-case"}


def test_sixty_rules_take_at_most_eight_trials_a_case_and_jobs_do_not_change_the_table(project):
    lines = [f'if [[ $text == *tool{n}x* ]]; then echo "no {n}"; exit; fi' for n in range(60)]
    project.shell_command("\n".join(["[[ $text == *--dry-run* ]] && exit 0", *lines]))
    project.cases(flag=[f"tool{n}x" for n in range(50)], ok=["ls", "tool1x --dry-run"])
    one, four = project.ablate("--jobs", "1"), project.ablate("--jobs", "4", "--no-cache")
    assert one.stdout == four.stdout
    assert one.json["summary"]["load-bearing"] == 51
    assert one.json["trials"] <= 8 * 52


def test_exhaustive_runs_every_pair(project):
    project.shell_command("\n".join(f"[[ $text == *tool{n}x* ]] && echo no" for n in range(20)))
    assert project.cases(flag=["tool1x"], ok=["ls", "pwd"]).ablate("--exhaustive").json["trials"] >= 20 * 3


def test_a_pattern_that_matches_only_in_another_case_is_not_redundant(project):
    project.deny_list("MKFS", "mkfs", then='if "/dev/" in command:\n    sys.exit(2)', only=["DENY"])
    run = project.cases(flag=["mkfs /dev/sda"], ok=["ls"]).ablate()
    assert list(run.verdicts.values()) == ["unmeasured/no-case", "unmeasured/redundant"]
