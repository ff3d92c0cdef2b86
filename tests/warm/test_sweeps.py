"""A warm sweep gives the table of the plain loop, and says when it was not warm."""

import json
import os
import subprocess
import sys

import pytest
from projects import DENY_LOOP, READ_COMMAND

from rulerent.experiments.assignment import assignments_of
from rulerent.experiments.fidelity import why_not_warm
from rulerent.experiments.methods import observe
from rulerent.experiments.trials import open_trials
from rulerent.experiments.verdicts import judge
from rulerent.project.project import Project

DENY = "DENY = ['alpha', 'beta', 'gamma']\n"
TABLE = ["load-bearing", "load-bearing", "unmeasured"]
IS_FORK = "sys._getframe().f_back"


def sweep(project, exhaustive=False):
    """The verdicts, why it was not warm, and the warnings."""
    opened = Project(project.root)
    [assignment] = assignments_of(opened, exhaustive=exhaustive)
    with open_trials(opened, [assignment.policy], 2, None) as [trials]:
        seen = observe(trials, assignment)
        return [one.verdict for one in judge(assignment, seen)], why_not_warm(trials), list(seen.warnings)


@pytest.fixture
def hook(project):
    return project.cases(flag=["alpha", "beta"], ok=["ls"])


def test_a_hook_is_forked_unless_that_is_turned_off(hook):
    hook.python_hook(DENY + DENY_LOOP)
    assert sweep(hook) == (TABLE, None, [])
    assert sweep(hook, exhaustive=True) == (TABLE, "warm processes were off", [])


@pytest.mark.parametrize(
    ("name", "content", "head"),
    [
        ("words.py", DENY, "from words import DENY\n"),
        (
            "words.yaml",
            "deny: [alpha, beta, gamma]",
            "import yaml\nDENY = yaml.safe_load(open('words.yaml'))['deny']\n",
        ),
    ],
)
def test_rules_that_are_loaded_before_the_input_are_those_of_the_variant(hook, name, content, head):
    hook.write(name, content)
    hook.python_hook(DENY_LOOP, head=head + READ_COMMAND, files=[name], run="python3 guard.py")
    assert sweep(hook) == (TABLE, None, [])


def test_each_trial_has_its_own_branch(project):
    head = "import os\nchecked_out = open('.git/HEAD').read().split('/')[-1].strip()\n"
    head += "branches = os.environ['RULERENT_BRANCH'], checked_out\n"
    project.python_hook(f"command = ' '.join(set(branches))\n{DENY}{DENY_LOOP}", head=head + READ_COMMAND)
    rows = [{"input": "ls", "branch": one, "label": "flag"} for one in ("alpha", "beta")]
    project.write("cases.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert sweep(project) == (TABLE, None, [])


def test_the_commands_of_a_settings_file_are_forked_where_they_can_be(hook):
    hook.write("guard.py", f"#!{sys.executable} -S\n{READ_COMMAND}{DENY}{DENY_LOOP}").chmod(0o755)
    commands = [{"type": "command", "command": one} for one in ('"$CLAUDE_PROJECT_DIR"/guard.py', "true")]
    hook.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": commands}]}}))
    hook.policy(files=["guard.py"], settings=".claude/settings.json")
    assert sweep(hook) == (TABLE, None, [])


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ("python3 -S guard.py || exit 2", "its command is more than a program and its arguments"),
        ("python3 -SI guard.py", "its Python draws a new hash seed at each start"),
        (
            "PYTHONPATH=. python3 guard.py",
            "its Python loads the project's own module 'sitecustomize' as a library",
        ),
    ],
)
def test_what_cannot_be_forked_runs_plainly_without_a_warning(hook, run, why):
    hook.write("sitecustomize.py", "")
    hook.python_hook(DENY + DENY_LOOP.replace("re.search(pattern, command)", "pattern in command"), run=run)
    assert sweep(hook) == (TABLE, why, [])


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="the module may be gone")
def test_a_deprecated_import_warns_as_in_a_plain_process(hook):
    hook.python_hook(DENY + DENY_LOOP, head="import sre_compile\n" + READ_COMMAND)
    assert sweep(hook) == (TABLE, "its Python prints something as it starts", [])


@pytest.mark.parametrize(
    "difference",
    [
        f"assert not {IS_FORK}\n",
        f"sys.exit(0) if {IS_FORK} else None\n",
        f"sys.exit(2) if {IS_FORK} and len(DENY) < 3 else None\n",
    ],
)
def test_a_hook_that_answers_otherwise_in_a_fork_is_swept_again_plainly(hook, difference):
    hook.python_hook(DENY + difference + DENY_LOOP)
    verdicts, why, [warning] = sweep(hook)
    assert (verdicts, why) == (TABLE, "warm processes were off")
    assert "was swept on plain processes, since case" in warning


def test_words_that_change_by_chance_are_no_reason_to_start_over(hook):
    hook.python_hook(f"import os\nprint(os.urandom(8).hex(), file=sys.stderr)\n{DENY}{DENY_LOOP}")
    assert sweep(hook) == (TABLE, None, [])


def test_a_trial_whose_server_is_lost_is_run_again(hook):
    hook.python_hook(f"import os\n{IS_FORK} and os.kill(os.getppid(), 9)\n{DENY}{DENY_LOOP}")
    assert sweep(hook) == (TABLE, "its warm process was lost during a trial", [])


def test_no_warm_process_outlives_a_rulerent_that_is_killed(hook, tmp_path):
    """The server and its forks inherit a pipe, which ends when the last of them has."""
    os.mkfifo(fifo := tmp_path / "held")
    hook.write("bin/python3", f'#!/bin/sh\nexec "{sys.executable}" "$@" 9>"{fifo}"\n').chmod(0o755)
    body = f"import os, time\nos.write(9, b'.')\ntime.sleep(600)\n{DENY}{DENY_LOOP}"
    hook.python_hook(body, run="bin/python3 -S guard.py", timeout=600)
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(hook.command("ablate", "--jobs", "1"), env=env) as process,
        fifo.open("rb", 0) as held,
    ):
        assert held.read(1) == b"."
        process.kill()
        assert held.read() == b""


def test_an_end_by_a_signal_is_what_the_shell_makes_of_it(hook):
    hook.python_hook(
        f"import os\n{DENY}len(DENY) < 3 and os.kill(os.getpid(), 15)\n{DENY_LOOP}", pass_exits=[143]
    )
    warm, plain = sweep(hook), sweep(hook, exhaustive=True)
    assert warm == (plain[0], None, [])
