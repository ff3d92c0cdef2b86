import json
import os

import pytest
from projects import READ_COMMAND
from replay.logs import claude, function, session, write

from rulerent.corpus.placeholders import Placeholders


def replay(project, *calls, flags=()):
    lines = [claude(project.root, call) if isinstance(call, str) else call for call in calls]
    return project.run("cases", "replay", write(project.root.parent / "log.jsonl", *lines), "--json", *flags)


def uses(run):
    return {name: (rule["status"], rule["decided"], rule["shared"]) for name, rule in run.rules.items()}


def test_a_rule_is_credited_with_each_call_that_it_decides(project):
    project.deny_list("sudo", "mkfs", "push", "force")
    latest = claude(project.root, "sudo ls", time="2026-04-02T08:00:00+02:00")
    before = project.snapshot()
    run = replay(project, "sudo ls", latest, "sudo id", "ls", "git push --force")
    assert uses(run) == {
        "sudo": ("decided", 3, 0),
        "mkfs": ("not-seen", 0, 0),
        "push": ("shared", 0, 1),
        "force": ("shared", 0, 1),
    }
    sudo = run.rules["sudo"]
    assert (sudo["last"], sudo["file"], sudo["line"], sudo["policy"]) == (
        "2026-04-02T06:00:00Z",
        "guard.py",
        4,
        "guard",
    )
    assert run.json["policies"][-1]["decisions"] == {"deny": 4, "nothing": 1}
    assert project.snapshot() == before


def test_a_pattern_that_matches_but_is_never_reached_gets_no_credit(project):
    project.python_hook(
        """
        SAFE = ["--dry-run", "--help"]
        DENY = ["deploy"]
        if any(word in command for word in SAFE):
            sys.exit(0)
        for pattern in DENY:
            if re.search(pattern, command):
                sys.exit(2)
        """
    )
    run = replay(project, "deploy --dry-run", "ls --help")
    assert uses(run) == {
        "dry-run": ("decided", 1, 0),
        "help": ("not-seen", 0, 0),
        "deploy": ("not-seen", 0, 0),
    }


def test_calls_that_pass_take_two_trials_each_and_counts_add_up_over_batches(project):
    project.write("guard.sh", 'read -r text\ncase "$text" in\n  *sudo*) exit 2;;\n  *mkfs*) exit 2;;\nesac\n')
    project.policy(files=["guard.sh"], run="sh guard.sh")
    run = replay(project, *(f"ls {n}" for n in range(410)), *(f"sudo {n}" for n in range(10)), "ls 0")
    assert (run.json["calls"], run.json["distinct"], run.rules["sudo"]["decided"]) == (421, 420, 10)
    assert run.json["trials"] < 2.3 * 420


def test_paths_into_the_project_and_home_lead_to_those_that_the_hook_sees(project):
    project.python_hook(
        """
        import os
        PROTECTED = ["infra", "~/.ssh", "unused"]
        path = call["tool_input"].get("file_path") or command.split(" ", 1)[1]
        for name in PROTECTED:
            folder = os.path.join(os.environ["CLAUDE_PROJECT_DIR"], os.path.expanduser(name))
            if os.path.join(call["cwd"], path).startswith(folder):
                sys.exit(2)
        """
    )
    root = project.root
    reads = [f"{root}/infra/a", f"{root}2/infra/a", f"{os.environ['HOME']}/.ssh/id"]
    run = replay(
        project,
        *(claude(root, {"file_path": path}, tool="Read") for path in reads),
        f"rm {root}/infra/b",
        claude(root / "infra", "rm c"),
    )
    assert [run.rules[name]["decided"] for name in ("infra", "ssh", "unused")] == [3, 1, 0]


def test_a_rule_that_spells_out_the_real_path_still_matches(project):
    project.deny_list(f"{project.root}/infra", "other")
    assert [rule["decided"] for rule in replay(project, f"rm {project.root}/infra").rules.values()] == [1, 0]


def test_the_logged_branch_is_checked_out(project):
    project.python_hook(
        """
        LOCKED = ["main", "release"]
        if open(".git/HEAD").read().split("/")[-1].strip() in LOCKED:
            sys.exit(2)
        """
    )
    run = replay(
        project, *(claude(project.root, "git commit", gitBranch=name) for name in ("main", "fix", "a\nb"))
    )
    assert uses(run) == {"main": ("decided", 1, 0), "release": ("not-seen", 0, 0)}


def test_a_logged_call_is_neither_filled_in_nor_executed(project, tmp_path):
    project.deny_list("ghp_", "@GITHUB_TOKEN@")
    run = replay(project, "echo @GITHUB_TOKEN@ @UNDEFINED@", f"$(touch {tmp_path}/ran); touch {tmp_path}/ran")
    assert [rule["decided"] for rule in run.rules.values()] == [0, 1]
    assert not (tmp_path / "ran").exists()


def test_crashes_and_timeouts_are_counted_apart_and_tell_no_secret(project):
    head = (
        READ_COMMAND
        + "import time\nassert 'boom' not in command, command[::-1]\ntime.sleep(60 * ('hang' in command))\n"
    )
    project.deny_list("sudo", "boom", "mkfs", head=head, timeout=3)
    secret = Placeholders().fill("@NPM_TOKEN@")
    run = replay(project, "sudo ls", f"boom {secret}", f"boom {secret}", "hang")
    assert run.json["policies"][-1]["undecided"] == {"crash": 2, "timeout": 1}
    assert (run.json["failed"], run.json["policies"][-1]["decisions"]) == (3, {"deny": 1})
    assert [rule["status"] for rule in run.rules.values()] == ["decided", "not-measured", "not-seen"]
    run = replay(project, "sudo ls", f"boom {secret}")
    assert "holds a secret" in run.stderr and secret[::-1][:12] not in run.stdout + run.stderr


def test_a_hook_that_always_crashes_measures_nothing(project):
    project.deny_list("sudo", "mkfs", head="import not_installed\n")
    run = replay(project, "sudo ls", "ls")
    assert run.slug == (3, "baseline-failed") and "not_installed" in run.stderr


def test_rules_of_a_hook_that_reads_the_original_are_not_called_unseen(project):
    project.deny_list("sudo", "mkfs", run=f"python3 -S '{project.root}/guard.py'")
    run = replay(project, "sudo ls", "ls")
    assert {rule["status"] for rule in run.rules.values()} == {"not-measured"}
    assert "reads the original" in run.stderr


@pytest.mark.parametrize(("keys", "decided"), [({}, 1), ({"agent": "codex"}, 2), ({"matcher": "Edit"}, 0)])
def test_a_hook_gets_only_the_calls_that_its_agent_would_send_it(project, keys, decided):
    # Codex takes status 2 for a block only if the hook gives a reason.
    project.deny_list("sudo", "mkfs", head=f"{READ_COMMAND}print('why', file=sys.stderr)\n", **keys)
    by_codex = [function("exec_command", cmd="sudo ls") for _ in range(2)]
    rule = replay(project, "sudo ls", session(project.root), *by_codex).rules["sudo"]
    assert (rule["decided"], rule["status"]) == (decided, "decided" if decided else "not-measured")


def test_only_hooks_that_the_config_names_are_run(project, tmp_path):
    touch = f"touch {tmp_path}/ran; exit 2"
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": touch}]}]}
    project.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "`rulerent init` adds them" in replay(project, "ls").stderr
    project.shell_command(touch)
    project.deny_list("a", "b", name="later", event="PostToolUse", run=touch)
    assert "'later' is for PostToolUse" in replay(project, "ls").stderr
    project.deny_list("a", "b", name="named", run=touch)
    assert replay(project, "ls", flags=["--no-hooks"]).json["trials"] == 0
    assert not (tmp_path / "ran").exists()
