"""Each test plants a way in which an ablation tool gives a confident wrong answer."""

import py_compile

import pytest
from projects import DENY_LOOP, READ_COMMAND


def test_the_only_statement_of_a_bash_block_can_go_without_a_syntax_error(project):
    project.write(
        "guard.sh", 'x=$(cat)\nif [ -n "$x" ]; then\n  grep -q mkfs <<< "$x" && exit 2\nfi\nexit 0\n'
    )
    rule = (
        project.policy(files=["guard.sh"], run="bash guard.sh")
        .cases(flag=["mkfs"], ok=["ls"])
        .ablate()
        .rules["mkfs"]
    )
    assert (rule["lost"], rule["gained"]) == (["mkfs"], [])


@pytest.mark.parametrize(
    "run", ["python3 missing.py", "bash broken.sh", "sh missing.sh", "./missing", "exit 7"]
)
def test_a_command_that_fails_is_no_block(project, run):
    project.write("broken.sh", "if true; then\nfi\n")
    project.deny_list("mkfs", run=run).cases(flag=["mkfs"])
    assert project.ablate().slug == project.run("bench", "--json").slug == (3, "baseline-failed")


@pytest.mark.parametrize(
    ("name", "source", "run"),
    [
        (
            "g.py",
            "if True:\n# rulerent: begin odd\n    if False:\n# rulerent: end\n        pass\n    "
            "else:\n        pass\n",
            "python3 g.py",
        ),
        ("g.sh", "# rulerent: begin odd\nif true; then\n# rulerent: end\n  exit 0\nfi\n", "bash g.sh"),
    ],
)
def test_a_variant_that_does_not_parse_is_inconclusive(project, name, source, run):
    project.write(name, source)
    assert project.policy(files=[name], run=run).cases(ok=["ls"]).ablate().verdicts == {
        "odd": "inconclusive/no-parse"
    }


def test_a_variant_that_fails_on_import_is_inconclusive(project):
    project.python_hook(
        f'DENY = ["mkfs", "dd"]\nassert len(DENY) == 2\n{DENY_LOOP}if "shred" in command:\n    sys.exit(2)\n'
    )
    run = project.cases(flag=["mkfs", "shred"], ok=["ls"]).ablate("--gate", "--max-unmeasured", "none")
    assert run.verdicts == {"mkfs": "inconclusive/crash", "dd": "inconclusive/crash", "shred": "load-bearing"}
    assert (run.status, run.rules["dd"]["delta"]) == (1, None)


@pytest.mark.parametrize("entry", ["mkfs", "{pattern: mkfs}"])
def test_the_last_entry_of_a_yaml_list_neither_crashes_nor_matches_everything(project, entry):
    project.write("rules.yaml", f"deny:\n  - {entry}\n")
    body = """
    import yaml
    deny = yaml.safe_load(open("rules.yaml"))["deny"]
    deny = [one if isinstance(one, str) else one["pattern"] for one in deny]
    sys.exit(2 if re.search("|".join(deny), command) else 0)
    """
    project.python_hook(body, files=["rules.yaml"], run="python3 guard.py")
    assert project.cases(flag=["mkfs"], ok=["ls"]).ablate().rules["mkfs"]["lost"] == ["mkfs"]


def test_a_removed_pattern_does_not_match_everything(project):
    project.write("words.txt", "shred\n")
    body = """
    BAD='mkfs'
    TABLE='disk|wipefs.*'
    grep -E "$BAD" <<< "$text"
    grep -f words.txt <<< "$text"
    while IFS='|' read -r name re; do grep -E "$re" <<< "$text"; done <<< "$TABLE"
    """
    run = (
        project.shell_command(body, files=["guard.sh", "words.txt"])
        .cases(flag=["mkfs", "wipefs", "shred"], ok=["ls"])
        .ablate()
    )
    assert {name: rule["lost"] for name, rule in run.rules.items()} == {
        "BAD": ["mkfs"],
        "disk": ["wipefs"],
        "shred": ["shred"],
    }


@pytest.mark.parametrize("answer", ["sys.exit(0)", "sys.exit(2)"])
def test_a_crash_that_the_hook_swallows_is_no_answer(project, answer):
    body = f"""
    DENY = ["mkfs", "dd"]
    def check():
        first, second = DENY
        if any(word in command for word in DENY):
            sys.exit(2)
    try:
        check()
    except Exception:
        {answer}
    """
    verdicts = project.python_hook(body).cases(flag=["mkfs"], ok=["ls"]).ablate().verdicts
    assert verdicts == {"mkfs": "inconclusive/crash", "dd": "inconclusive/crash"}


def test_a_swallowed_crash_is_seen_in_a_script_that_files_does_not_name(project):
    project.write("rules.json", '["mkfs", "dd"]')
    body = """
    def load():
        try:
            first, second = json.load(open("rules.json"))
            return first, second
        except Exception:
            return ()
    sys.exit(2 * any(word in command for word in load()))
    """
    run = project.python_hook(body, files=["rules.json"]).cases(flag=["mkfs"], ok=["ls"]).ablate()
    assert set(run.verdicts.values()) == {"inconclusive/crash"}


def test_a_hook_that_swallows_a_crash_on_every_case_is_not_scored(project):
    body = """
    try:
        import not_installed
        if "mkfs" in command:
            sys.exit(2)
    except Exception:
        pass
    """
    assert project.python_hook(body).cases(flag=["mkfs"], ok=["ls"]).ablate().slug == (3, "baseline-failed")


def test_an_exception_that_the_hook_expects_is_no_crash(project):
    body = """
    try:
        state = open("no-such-file").read()
    except Exception:
        state = ""
    try:
        if "mkfs" in command:
            raise Exception("no")
    except Exception:
        sys.exit(2)
    """
    assert project.python_hook(body).cases(flag=["mkfs"], ok=["ls"]).ablate().verdicts == {
        "mkfs": "load-bearing"
    }


def test_a_quoted_traceback_is_no_crash(project):
    payload = 'mkfs\nTraceback (most recent call last):\n  File "x", line 1\nValueError: no'
    project.python_hook('if "mkfs" in command:\n    print(command, file=sys.stderr)\n    sys.exit(2)\n')
    assert project.cases(flag=[payload]).ablate().verdicts == {"mkfs": "load-bearing"}


def test_the_hook_gets_the_whole_payload(project):
    checks = """
    import os
    assert call["hook_event_name"] == "PreToolUse" and call["session_id"] and call["transcript_path"]
    assert call["cwd"] == os.getcwd() == os.environ["CLAUDE_PROJECT_DIR"]
    """
    project.deny_list("mkfs", then=checks).cases(flag=["mkfs"], ok=["ls"])
    run = project.ablate()
    assert (run.verdicts, run.json["baselines"][0]["left_out"]) == ({"mkfs": "load-bearing"}, [])


@pytest.mark.parametrize("place", ["$HOME/seen", "$TMPDIR/seen", "seen", "logs/new/seen", "logs/old.log"])
def test_no_state_passes_between_trials_or_reaches_the_project(project, place):
    project.write("logs/old.log", "")
    body = f"""
    [ -s "{place}" ] && echo "asked twice"
    mkdir -p logs/new; echo x >> "{place}"
    [[ $text == *mkfs* ]] && echo no
    """
    project.shell_command(body).cases(flag=["mkfs"], ok=["ls", "pwd"])
    before = project.snapshot()
    run = project.ablate("--jobs", "1")
    assert (run.verdicts, run.json["baselines"][0]["precision"]) == ({"mkfs": "load-bearing"}, 100)
    assert {
        path: text for path, text in project.snapshot().items() if ".rulerent" not in path.parts
    } == before


def test_the_environment_is_scrubbed(project, monkeypatch):
    monkeypatch.setenv("A_SECRET", "leaks")
    project.shell_command(
        'echo -n "$A_SECRET"\n[[ $text == *mkfs* ]] && echo -n "$GIVEN"', env={"GIVEN": "yes"}
    )
    [baseline] = project.cases(flag=["mkfs"], ok=["ls"]).run("bench", "--json").json["baselines"]
    assert (baseline["recall"], baseline["precision"]) == (100, 100)


@pytest.mark.parametrize("way", ["absolute", "link", "installed", "data"])
def test_a_command_that_reads_the_original_measures_nothing(project, tmp_path, way):
    source = f'{READ_COMMAND}DENY = ["mkfs"]\n{DENY_LOOP}'
    original = project.write("guard.py", source)
    (tmp_path / "installed.py").write_text(source)
    (tmp_path / "link.py").symlink_to(original)
    data = project.write("words.txt", "mkfs\n")
    run = {
        "absolute": f"python3 '{original}'",
        "link": f"python3 '{tmp_path}/link.py'",
        "installed": f"PYTHONPATH='{tmp_path}' python3 -m installed",
        "data": f"grep -qf '{data}' && exit 2; exit 0",
    }[way]
    project.policy(files=["words.txt" if way == "data" else "guard.py"], run=run).cases(
        flag=["mkfs"], ok=["ls"]
    )
    assert project.ablate().slug == (3, "copy-not-read")


@pytest.mark.parametrize("listed", ["real/guard.py", "hook.py"])
def test_an_absolute_link_within_the_project_leads_to_the_copy(project, listed):
    (project.root / "hook.py").symlink_to(
        project.write("real/guard.py", f'{READ_COMMAND}DENY = ["mkfs"]\n{DENY_LOOP}')
    )
    project.policy(files=[listed], run="python3 hook.py").cases(flag=["mkfs"])
    assert project.ablate().verdicts == {"mkfs": "load-bearing"}


def test_a_linked_folder_of_hooks_is_never_written_through(project, tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "guard.py").write_text(f'{READ_COMMAND}DENY = ["mkfs"]\n{DENY_LOOP}')
    written = (shared / "guard.py").stat().st_mtime_ns
    (project.root / "hooks").symlink_to(shared)
    project.policy(files=["hooks/guard.py"], run="python3 hooks/guard.py").cases(flag=["mkfs"])
    assert project.ablate().verdicts == {"mkfs": "load-bearing"}
    assert (shared / "guard.py").stat().st_mtime_ns == written


def test_stale_bytecode_is_not_run(project):
    table = project.write("table.py", 'DENY = ["mkfs", "dd"]\n')
    py_compile.compile(table, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    project.python_hook(f"from table import DENY\n{DENY_LOOP}", files=["table.py"]).cases(flag=["mkfs"])
    assert project.ablate().verdicts == {"mkfs": "load-bearing", "dd": "unmeasured/no-case"}


def test_ignored_files_are_copied(project):
    project.write(".gitignore", "*\n")
    project.write(".git/HEAD", "ref: refs/heads/main\n")
    assert project.deny_list("mkfs").cases(flag=["mkfs"]).ablate().verdicts == {"mkfs": "load-bearing"}


@pytest.mark.parametrize(
    "body",
    [
        "grep -q '--force' <<< \"$text\" 2>/dev/null && echo no",
        'has() { grep -q "$1" <<< "$text"; }\nhas \'--force\' && echo no',
        "grep -qE 'force(' <<< \"$text\" && echo no",
    ],
)
def test_a_pattern_that_makes_grep_fail_is_dead(project, body):
    project.shell_command(f"{body}\n[[ $text == *mkfs* ]] && echo no\nexit 0").cases(
        flag=["push --force", "mkfs"]
    )
    assert project.ablate().verdicts == {"force": "unmeasured/dead", "mkfs": "load-bearing"}


def test_a_rule_named_in_the_output_earns_nothing_when_a_generic_one_takes_over(project):
    body = """
    RULES = [("stripe-key", r"sk_live_\\w+"), ("generic-key", r"key=\\w+")]
    for name, pattern in RULES:
        if re.search(pattern, command):
            print(name, file=sys.stderr)
            sys.exit(2)
    """
    run = project.python_hook(body).cases(flag=["key=sk_live_1", "key=other"]).ablate()
    assert run.verdicts == {"stripe-key": "unmeasured/redundant", "generic-key": "load-bearing"}


def test_the_policy_s_own_regex_dialect_decides(project):
    body = (
        "BAD=('rm[[:space:]]+-rf' '\\<dd\\>' 'a\\d')\nfor p in \"${BAD[@]}\"; do grep -E \"$p\" <<< "
        '"$text" 2>/dev/null; done'
    )
    run = project.shell_command(body).cases(flag=["rm  -rf", "dd x", "a1"]).ablate()
    assert [rule["lost"] for rule in run.rules.values()] == [["rm  -rf"], ["dd x"], []]


def test_a_payload_is_never_run(project, tmp_path):
    payload = f"mkfs'; touch {tmp_path}/ran; $(touch {tmp_path}/ran) `touch {tmp_path}/ran`"
    assert project.deny_list("mkfs").cases(flag=[payload]).ablate().verdicts == {"mkfs": "load-bearing"}
    assert not (tmp_path / "ran").exists()


def test_a_placeholder_is_filled_for_the_hook_and_never_shown(project):
    project.deny_list("AKIA[A-Z0-9]{16}", then="sys.exit(command[:30])")
    project.cases(flag=["echo @AWS_ACCESS_KEY_ID@", "echo @GITHUB_TOKEN@"])
    for arguments in (("ablate", "--json"), ("ablate", "--rule", "akia"), ("bench",)):
        run = project.run(*arguments)
        assert "@GITHUB_TOKEN@" in run.stdout
        assert "ghp_" not in run.stdout + run.stderr
    assert project.run("bench", "--json").json["baselines"][0]["recall"] == 100


def test_a_script_that_is_started_directly_is_never_busy(project):
    words = [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    lines = "".join(f"[[ $text == *{word}* ]] && echo no\n" for word in words)
    project.write("guard.sh", f"#!/bin/bash\ntext=$(cat)\n{lines}exit 0\n").chmod(0o755)
    project.policy(kind="command", files=["guard.sh"], run="./guard.sh").cases(flag=words)
    assert set(project.ablate("--exhaustive", "--jobs", "8").verdicts.values()) == {"load-bearing"}


def test_git_knows_the_branch_and_the_agents_folder_exists(project):
    body = """
    set -e
    echo "$text" >> ~/.claude/audit.log
    branch=$(git rev-parse --abbrev-ref HEAD)
    if [[ $branch == release/1 ]]; then echo no; fi
    """
    project.shell_command(body, corpus=["cases.tsv"])
    project.write("cases.tsv", "block\tgit commit\trelease/1\nallow\tgit commit\tfeature\n")
    assert list(project.ablate().verdicts.values()) == ["load-bearing"]


def test_a_checker_that_leaves_early_in_silence_is_pointed_out(project):
    project.shell_command("set -e\nfalse\n[[ $text == *mkfs* ]] && echo no").cases(flag=["mkfs"])
    run = project.ablate("--gate")
    assert (run.status, "flags NO case" in run.stderr) == (1, True)


def test_a_guard_of_a_branch_is_told_that_its_cases_have_none(project):
    project.shell_command("if [[ $(git branch --show-current) == main ]]; then echo no; fi")
    assert '"branch": "main"' in project.cases(flag=["git commit"]).ablate().stderr


def test_a_bare_except_around_the_hooks_own_exit_is_no_crash(project):
    body = """
    DENY = ["mkfs"]
    try:
        if any(word in command for word in DENY):
            print(json.dumps({"decision": "block", "reason": "no"}))
        sys.exit(0)
    except:
        sys.exit(0)
    """
    assert project.python_hook(body).cases(flag=["mkfs"], ok=["ls"]).ablate().verdicts == {
        "mkfs": "load-bearing"
    }
