"""`init`, `rules` and rulerent.toml."""

import json
import shlex

import pytest
from projects import DENY_LOOP, READ_COMMAND

import rulerent

TWO_LISTS = f'DENY = ["mkfs", "dd"]\nALLOW = ["ls"]\nif command in ALLOW:\n    sys.exit(0)\n{DENY_LOOP}'


def test_init_writes_a_config_that_sweeps_and_looking_runs_nothing(project, tmp_path):
    project.write(
        ".claude/hooks/guard.py",
        f'{READ_COMMAND}open({str(tmp_path / "ran")!r}, "w")\nDENY = ["mkfs"]\n{DENY_LOOP}',
    )
    hook = {"type": "command", "command": 'python3 -S "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py'}
    project.write(
        ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}})
    )
    assert project.run("init").status == 0
    assert list(project.run("rules", "--json").rules) == ["mkfs"]
    assert not (tmp_path / "ran").exists()
    assert project.ablate("--rule", "mkfs").rules["mkfs"]["verdict"] == "load-bearing"


def test_init_never_overwrites(project):
    before = project.deny_list("mkfs").snapshot()
    assert project.run("init", "--json").slug == (2, "config-exists")
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({"only": ["DEN*"]}, ["mkfs", "dd"]),
        ({"exclude": ["DENY"]}, ["ls"]),
        ({"only": "DENY", "exclude": ["dd"]}, ["mkfs"]),
    ],
)
def test_only_and_exclude_correct_the_guess(project, keys, kept):
    run = project.python_hook(TWO_LISTS, **keys).run("rules", "--json")
    assert list(run.rules) == kept
    assert len(run.json["excluded"]) == 3 - len(kept)


def test_rules_gives_place_and_text_from_a_subfolder(project):
    project.python_hook(TWO_LISTS).write("deep/er/file", "")
    first = rulerent.list_rules(project.root / "deep/er").rules[0].rule
    assert (first.file, first.line, first.end_line, first.text) == ("guard.py", 4, 4, '"mkfs"')


@pytest.mark.parametrize(
    ("keys", "slug", "words"),
    [
        (
            {"corpuss": []},
            "bad-config",
            "rulerent.toml:7: `corpuss` is not a key here, so it would have no effect. Did you mean "
            "`corpus`?",
        ),
        ({"kind": "hok"}, "bad-config", "rulerent.toml:3: `kind`: 'hok' is not one of "),
        ({"event": "Stop"}, "bad-config", "PreToolUse"),
        ({"run": None}, "bad-config", "needs either `run` or `settings`"),
        ({"flags_by": "exit"}, "bad-config", 'belongs to kind = "command"'),
        ({"min_recall": 0.9}, "bad-config", "Write 90 for 90%"),
        ({"run": "python3 \0"}, "bad-config", "NUL"),
        ({"env": {'"A=B"': "c"}}, "bad-config", "'A=B'"),
        ({"timeout": "9"}, "bad-config", "`timeout`"),
        ({"matcher": "("}, "bad-config", "rulerent.toml:7"),
        ({"files": ["gard.py"]}, "missing-file", "gard.py"),
        ({"files": ["../outside.py"]}, "outside-project", "outside.py"),
        ({"only": ["DNY"]}, "unknown-scope", "DENY, ALLOW"),
    ],
)
def test_a_bad_config_says_where_and_what_to_do(project, keys, slug, words):
    project.write("../outside.py", TWO_LISTS)
    run = project.python_hook(TWO_LISTS, **keys).run("rules", "--json")
    assert run.slug == (2, slug)
    assert words in run.json["error"]["message"]


def test_no_config_points_to_init(project):
    assert "rulerent init" in project.run("ablate").stderr


def test_a_folder_in_the_place_of_a_file_and_the_reverse_are_bad_input(project):
    project.write("rulerent.toml/file", "")
    assert project.run("rules", "--json").slug == (2, "bad-config")
    assert project.run("demo", "rulerent.toml/file/x", "--json").slug == (2, "no-folder")


def test_init_gives_one_note_for_the_hooks_of_other_events_and_a_next_step_that_works(project):
    hooks = [{"hooks": [{"type": "command", "command": f"echo {word}"} for word in ("a", "b")]}]
    project.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": hooks, "Stop": hooks}}))
    project.write("CLAUDE.md", "- Use pnpm.\n")
    run = project.run("init")
    assert run.stderr.count("Left out") == 1 and "4 hooks on SessionStart, Stop" in run.stderr
    (step,) = next_steps(run)
    assert "1 stub" in project.run(*step).stdout


def test_each_next_step_of_a_sweep_works_as_printed(project):
    project.deny_list("mkfs", "sudo", "unused").cases(flag=["mkfs", "dd"], ok=["sudo ls"])
    outputs = [project.run(*step).stdout for step in next_steps(project.run("ablate"))]
    wanted = ["sudo ls", "1 confirmed", "Misses (1)"]
    assert [words in text for words, text in zip(wanted, outputs, strict=True)] == [True] * 3


def next_steps(run):
    lines = [line for line in run.stdout.splitlines() if line.startswith("Next: ")]
    return [shlex.split(line, comments=True)[2:] for line in lines]
