"""`--since` reports every verdict that a change moves, as a whole sweep would give it."""

import subprocess

import pytest
from projects import DENY_LOOP

READ_COMMAND = """import re, sys\ncommand = sys.stdin.read().split('"command":"')[1].split('"')[0]\n"""
NAMES = ["kilo", "lima", "mike", "oscar", "papa", "romeo"]
CASES = {"flag": [f"{name} now" for name in NAMES], "ok": ["ls", "pwd"]}


def git(project, *words):
    identity = ["-c", "user.name=Developer", "-c", "user.email=developer@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=project.root, check=True, capture_output=True)


def commit(project):
    git(project, "add", "--all")
    git(project, "commit", "--allow-empty", "--message", "Change")


def write_hook(project, patterns, before="", allowed=("never",)):
    def listed(name, entries):
        return f"{name} = [\n" + "".join(f"    {entry!r},\n" for entry in entries) + "]\n"

    exceptions = "if any(re.search(pattern, command) for pattern in ALLOW):\n    sys.exit(0)\n"
    lists = listed("ALLOW", allowed) + listed("DENY", patterns)
    project.write("guard.py", f"{READ_COMMAND}{before}{lists}{exceptions}{DENY_LOOP}")


def start(project, patterns=NAMES, before="", cases=CASES):
    write_hook(project, patterns, before)
    project.policy(files=["guard.py"], run="python3 -S guard.py", only=["DENY", "ALLOW"]).cases(**cases)
    project.write("README.md", "A project.\n")
    git(project, "init", "--initial-branch", "main")
    commit(project)
    git(project, "switch", "--create", "change")
    return project


def since(project, *flags):
    """Also holds what it reports against a whole sweep."""
    run = project.ablate("--since", "main", *flags)
    whole = project.ablate().rules
    assert run.rules == {name: whole[name] for name in run.rules}
    return run


def why_all(run):
    return run.json["since"]["policies"][0]["why_all"]


def test_no_change_runs_nothing(project):
    run = start(project).ablate("--since", "main")
    assert (run.status, run.rules, run.json["trials"]) == (0, {}, 0)
    assert "guard: 0 of 7 rules" in project.run("ablate", "--since", "main").stdout


def test_a_file_that_the_hook_does_not_read_affects_no_rule(project):
    start(project).write("README.md", "Another text.\n")
    project.write("src/new.py", "print()\n")
    assert project.ablate("--since", "main").rules == {}


def test_a_new_rule_is_swept_alone_in_fewer_trials(project):
    start(project, cases={**CASES, "flag": [*CASES["flag"], "tango"]})
    write_hook(project, [*NAMES, "tango"])
    commit(project)
    run = since(project)
    assert run.verdicts == {"tango": "load-bearing"}
    assert run.json["trials"] < project.ablate("--no-cache").json["trials"]


def test_a_new_rule_brings_the_rule_that_it_makes_redundant(project):
    write_hook(start(project), [*NAMES, "lim[a] now"])
    assert since(project).verdicts == {"lima": "unmeasured/redundant", "lim-now": "unmeasured/redundant"}


def test_a_new_exception_brings_the_rule_that_it_silences(project):
    write_hook(start(project), NAMES, allowed=["never", "mike now"])
    assert since(project).verdicts == {"mike-now": "broken/no-case", "mike": "unmeasured/no-case"}


def test_a_removed_rule_brings_its_partner(project):
    write_hook(start(project, [*NAMES, "lim[a] now"]), NAMES)
    assert since(project).verdicts == {"lima": "load-bearing"}


@pytest.mark.parametrize(
    ("cases", "verdicts"),
    [
        ({**CASES, "ok": ["ls", "pwd", "papa later"]}, {"papa": "load-bearing/mixed"}),
        ({**CASES, "flag": CASES["flag"][1:]}, {"kilo": "unmeasured/no-case"}),
        ({"flag": CASES["flag"][1:], "ok": ["ls", "pwd", "kilo now"]}, {"kilo": "broken/no-case"}),
    ],
    ids=["added", "removed", "relabelled"],
)
def test_a_changed_case_brings_the_rules_that_act_on_it(project, cases, verdicts):
    assert since(start(project).cases(**cases)).verdicts == verdicts


DECODE = "import codecs\ncommand = codecs.decode(command, 'rot13')\n"
ENCODED = {"flag": ["xvyb", "yvzn"], "ok": ["ls"]}


def test_a_rule_is_found_by_what_it_does_where_it_does_not_match(project):
    start(project, before=DECODE, cases=ENCODED).cases(flag=["xvyb"], ok=["ls"])
    assert since(project).verdicts == {"lima": "unmeasured/no-case"}


def test_a_new_rule_that_acts_where_it_does_not_match_widens_the_sweep(project):
    write_hook(start(project, before=DECODE, cases=ENCODED), [*NAMES, "l.ma"], DECODE)
    run = since(project)
    assert run.verdicts["lima"] == "unmeasured/redundant" and "does not seem to match" in why_all(run)


def test_a_removed_rule_may_have_acted_on_a_rewritten_case(project):
    rewrite = (
        "SWAPS = [('tango', 'oscar')]\nfor old, new in SWAPS:\n    command = command.replace(old, new)\n"
    )
    write_hook(project, ["kilo", "oscar", "oscar now"], rewrite)
    project.policy(files=["guard.py"], run="python3 -S guard.py").cases(
        flag=["oscar", "tango now"], ok=["ls"]
    )
    git(project, "init", "--initial-branch", "main")
    commit(project)
    write_hook(project, ["kilo", "oscar now"], rewrite)
    assert since(project).verdicts["oscar-now"] == "load-bearing"


def test_a_pattern_list_knows_exactly_what_a_removed_rule_matched(project):
    project.write("list.txt", "kilo\nlima\nl.ma\nnever\n")
    project.policy(kind="patterns", files=["list.txt"]).cases(flag=["kilo", "lima"], ok=["ls"])
    git(project, "init", "--initial-branch", "main")
    commit(project)
    project.write("list.txt", "kilo\nlima\n")
    assert since(project).verdicts == {"lima": "load-bearing"}


def edit_code(project):
    write_hook(project, NAMES, "command = command.upper()\n")


def reorder(project):
    write_hook(project, NAMES[::-1])


def edit_settings(project):
    with (project.root / "rulerent.toml").open("a") as config:
        config.write('env = {MODE = "strict"}\n')


def remove_unmatched_rule(project):
    write_hook(project, NAMES, allowed=["ever"])


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (edit_code, "guard.py has changed outside its rules"),
        (reorder, "guard.py has changed outside its rules"),
        (edit_settings, "its settings in rulerent.toml have changed"),
        (remove_unmatched_rule, "it is not known which cases the earlier never acted on"),
    ],
)
def test_a_change_of_unknown_reach_sweeps_the_whole_policy(project, change, why):
    change(start(project))
    run = project.ablate("--since", "main")
    assert (len(run.rules), why_all(run)) == (7, why)


HELPED = "sys.path.insert(0, 'lib')\nimport first\ncommand = command.replace(first.SKIP, '')\n"


def test_an_edit_to_a_helper_of_a_helper_sweeps_the_whole_policy(project):
    project.write("lib/first.py", "from second import SKIP\n")
    project.write("lib/second.py", "SKIP = 'nada'\n")
    start(project, before=HELPED).write("lib/second.py", "SKIP = 'lima'\n")
    run = since(project)
    assert (run.verdicts["lima"], why_all(run)) == ("unmeasured/no-case", "it reads lib/second.py")


def test_a_deleted_file_that_the_hook_names_sweeps_the_whole_policy(project):
    project.write("strict.flag", "")
    start(project, before="import os\ncommand *= os.path.exists('strict.flag')\n")
    (project.root / "strict.flag").unlink()
    assert set(since(project).verdicts.values()) == {"unmeasured/no-case"}


def test_a_deleted_file_that_only_a_helper_names_sweeps_the_whole_policy(project):
    project.write("first.py", "import os\nON = os.path.exists('strict.flag')\n")
    project.write("strict.flag", "")
    start(project, before="import first\ncommand *= first.ON\n")
    (project.root / "strict.flag").unlink()
    assert why_all(project.ablate("--since", "main")) == "it may depend on strict.flag"


def test_an_empty_line_in_a_plain_list_is_a_change(project):
    project.write("list.txt", "kilo\nlima\n")
    project.policy(kind="command", files=["list.txt"], run="grep -f list.txt || true").cases(flag=["kilo"])
    git(project, "init", "--initial-branch", "main")
    commit(project)
    project.write("list.txt", "kilo\nlima\nmike\n")
    assert list(project.ablate("--since", "main").rules) == ["mike"]
    project.write("list.txt", "kilo\n\nlima\n")
    assert why_all(project.ablate("--since", "main")) == "list.txt has changed outside its rules"


def test_a_hook_that_git_ignores_is_swept_whole(project):
    project.write(".gitignore", "guard.py\n")
    assert why_all(start(project).ablate("--since", "main")) == "git does not track guard.py"


def test_what_the_main_branch_has_gained_since_is_no_change(project):
    start(project)
    git(project, "switch", "main")
    write_hook(project, [*NAMES, "tango"])
    commit(project)
    git(project, "switch", "change")
    assert project.ablate("--since", "main").rules == {}


def test_a_project_in_a_subfolder_of_the_repository(project):
    inner = type(project)(project.root / "tools/guard")
    write_hook(inner, NAMES)
    inner.policy(files=["guard.py"], run="python3 -S guard.py", only=["DENY"]).cases(**CASES)
    git(project, "init", "--initial-branch", "main")
    commit(project)
    write_hook(inner, [*NAMES, "tango"])
    assert since(inner).verdicts == {"tango": "unmeasured/no-case"}


def test_the_gate_counts_only_the_affected_rules_and_needs_a_baseline(project):
    untouched = start(project).ablate("--since", "main", "--gate")
    assert (untouched.status, untouched.json["baselines"][0]["cases"]) == (0, 8)
    assert project.ablate("--gate").status == 1
    write_hook(project, [*NAMES, "tango"])
    assert project.ablate("--since", "main", "--gate").json["gate"]["failures"] == [
        "1 unmeasured, where 0 may be"
    ]


def test_a_hook_that_was_broken_before_passes_no_gate(project):
    run = start(project, before="import no_such_module\n").ablate("--since", "main", "--gate")
    assert run.slug == (3, "baseline-failed")


@pytest.mark.parametrize("ref", ["no-such-branch", "--output=written"])
def test_a_ref_that_git_does_not_know_is_refused(project, ref):
    assert start(project).ablate(f"--since={ref}").slug == (2, "bad-ref")


def test_outside_a_repository_it_is_refused(project):
    assert project.deny_list("kilo").cases(flag=["kilo"]).ablate("--since", "main").slug == (2, "bad-ref")


def test_a_gate_that_sweeps_no_rule_still_drops_a_stale_cache(project, tmp_path):
    switch = str(tmp_path / "off").encode().hex()
    unseen = f"import os\ncommand *= not os.path.exists(bytes.fromhex({switch!r}))\n"
    assert start(project, before=unseen).ablate().verdicts["kilo"] == "load-bearing"
    (tmp_path / "off").touch()
    assert "The cache was dropped" in project.ablate("--since", "main", "--gate").stderr
    assert project.ablate().verdicts["kilo"] == "unmeasured/no-case"


def test_a_removed_rule_that_matched_inside_a_word_brings_its_partner(project):
    cases = {"flag": ["ki", "kilo"], "ok": ["ls"]}
    write_hook(start(project, ["kilo", "ki"], cases=cases), ["kilo"])
    assert since(project).verdicts == {"kilo": "load-bearing"}


def test_the_touched_cases_need_not_show_that_every_file_is_read(project):
    project.write("late.txt", "tango\n")
    write_hook(project, NAMES)
    with (project.root / "guard.py").open("a") as hook:
        hook.write("sys.exit(2 * (command in open('late.txt').read().split()))\n")
    project.policy(files=["guard.py", "late.txt"], run="python3 -S guard.py", matcher="Bash")
    project.cases(flag=["kilo", "tango"], ok=["ls"])
    git(project, "init", "--initial-branch", "main")
    commit(project)
    project.cases(flag=["kilo", "tango", "lima"], ok=["ls"])
    assert since(project).verdicts == {"lima": "load-bearing"}
    read = {"tool_name": "Read", "tool_input": {"file_path": "notes.md"}}
    assert since(project.cases(flag=["kilo", "tango"], ok=["ls", read])).verdicts == {}


@pytest.mark.parametrize("files", [["guard.py"], ["guard.py", "hooks.json"]])
@pytest.mark.parametrize("change", [('"Bash"', '"Bash|Edit"'), ("-S guard.py", "-S -B guard.py")])
def test_an_edit_to_the_settings_file_sweeps_the_whole_policy(project, files, change):
    hook = '{"type": "command", "command": "python3 -S guard.py"}'
    settings = f'{{"hooks": {{"PreToolUse": [{{"matcher": "Bash", "hooks": [{hook}]}}]}}}}'
    write_hook(project, NAMES)
    project.write("hooks.json", settings)
    project.policy(files=files, settings="hooks.json").cases(**CASES)
    git(project, "init", "--initial-branch", "main")
    commit(project)
    project.write("hooks.json", settings.replace(*change))

    assert why_all(since(project))
