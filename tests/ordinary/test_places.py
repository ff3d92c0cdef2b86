"""Wherever a project lies and however the command is started, each command gives the same result."""

import json
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from gates import git

HOOK = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR/mes règles/gardé.sh"'}
FILES = {
    "CLAUDE.md": "- Réponds en français.\n\n@docs/été.md\n",
    "docs/été.md": "- Use pnpm.\n",
    ".claude/settings.json": json.dumps(
        {"permissions": {"deny": ["Bash(rm *)"]}, "hooks": {"PreToolUse": [{"hooks": [HOOK]}]}},
        ensure_ascii=False,
    ),
    "mes règles/gardé.sh": 'read -r call\ncase "$call" in\n  *wipe*) exit 2 ;;\n  *shred*) exit 2 ;;\nesac\n',
    "mes cas/données.tsv": "flag\twipe ünïcode\npass\tls\n",
    "rulerent.toml": """[[policy]]
name = "gardé"
kind = "hook"
files = ["mes règles/*.sh"]
run = 'sh "$CLAUDE_PROJECT_DIR/mes règles/gardé.sh"'
corpus = ["mes cas/données.tsv"]
""",
}
PLACES = ["accents+link", "decomposed+c-locale+no-home", "worktree+subfolder", "no-repository+no-git"]
if os.environ.get("RULERENT_EXAMPLES"):
    PLACES += [*(one for place in PLACES for one in place.split("+")), "no-repository+subfolder+link"]
AS_THE_AGENT = ("scan", "explain")
"""Claude Code reads other settings in a subfolder, so these may differ there."""


def tour(base, place=""):
    ways = place.split("+")
    form = "NFD" if "decomposed" in ways else "NFC"
    name = "Zoë's [2nd] (café) & $co" if {"accents", "decomposed"} & set(ways) else "plain"
    root = base / unicodedata.normalize(form, name)
    for file, text in FILES.items():
        path = root / unicodedata.normalize(form, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(unicodedata.normalize(form, text), encoding="utf-8")
    env = {"PATH": os.environ["PATH"], "HOME": str(base), "LANG": "C.UTF-8", "TMPDIR": str(base / "tmp é")}
    env |= {"PYTHONPATH": os.pathsep.join(sys.path), "RULERENT_MANAGED_DIR": str(base / "managed")}
    Path(env["TMPDIR"]).mkdir()
    if "no-repository" not in ways:
        git(root, "init")
        git(root, "add", ".")
        git(root, "commit", "-m", "Start")
    if "worktree" in ways:
        git(root, "worktree", "add", "--detach", str(root := base / "work tree"))
    start = root
    if "link" in ways:
        (start := base / "link").symlink_to(root)
    if "subfolder" in ways:
        start /= "docs"
    if "no-git" in ways:
        env["PATH"] = str(base / "bin")
        (base / "bin").mkdir()
        (base / "bin/sh").symlink_to(shutil.which("sh"))
    if "c-locale" in ways:
        env |= {"LANG": "C", "LC_ALL": "C"}
    if "no-home" in ways:
        del env["HOME"]
    script = [sys.executable, str(Path(__file__).with_name("tour.py"))]
    done = subprocess.run(
        [*script, *(["-C", str(start)] if "link" in ways else [])],
        cwd=base if "link" in ways else start,
        env=env,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert (root / "rulerent.lock").is_file(), done.stderr.decode()
    results = json.loads(done.stdout)
    page = results["report"][1].pop("content", "")
    assert unicodedata.normalize(form, "Réponds en français") in page and "shred" in page
    text = json.dumps(results, ensure_ascii=False).replace(str(root), "ROOT")
    return json.loads(
        re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)), object_hook=comparable
    )


def comparable(fields):
    """An accent that stands apart is one more character and makes another hash, and `next` repeats -C."""
    varying = ("chars", "tokens", "band", "lost", "next")
    return {key: value for key, value in fields.items() if key not in varying}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return tour(tmp_path_factory.mktemp("usual"))


def test_the_tour_measures_something(usual):
    assert {status for status, _ in usual.values()} == {0}
    assert [rule["verdict"] for rule in usual["ablate"][1]["rules"]] == ["load-bearing", "unmeasured"]
    assert [file["path"] for file in usual["weigh"][1]["files"]] == ["CLAUDE.md", "docs/ete.md"]
    assert usual["explain"][1]["decision"] == "deny"
    assert usual["init"][1]["policies"] == ["garde"]


@pytest.mark.parametrize("place", PLACES)
def test_every_command_gives_the_same_result(usual, tmp_path, place):
    results = tour(tmp_path, place)
    for command, (status, document) in results.items():
        assert status == 0, (command, document)
        if not ("subfolder" in place and command in AS_THE_AGENT):
            assert document == usual[command][1], command


def test_a_worktree_that_takes_the_config_of_the_checkout_around_it_says_so(project):
    project.deny_list("kilo", "lima").cases(flag=["kilo"], ok=["ls"])
    inner = type(project)(project.root / "inner")
    inner.write(".git", f"gitdir: {project.root}/.git/worktrees/inner\n")

    assert "This worktree has no rulerent.toml" in inner.run("rules").stderr
    assert "worktree" not in project.run("rules").stderr
