"""`load_pile` against what the real programs send, on trees that nobody has seen before.

RULERENT_SEED repeats a run, and RULERENT_TREES sets how many trees each agent gets.
"""

import os
import re
import tempfile
import time
from pathlib import Path

import pytest
from agents.loading.trees import Tree
from real.agents.worktrees import make_worktree
from real.loading.grower import Grower
from real.loading.sent import can_manage, sent

from rulerent.agents.loading import load_pile
from rulerent.core.pile import Kind, Loads

SEED = os.environ.get("RULERENT_SEED") or str(time.time_ns())
TREES = range(int(os.environ.get("RULERENT_TREES", "24")))


def markers(text):
    # The warning under a memory that is cut quotes the first line that is lost.
    return re.findall(r"MK\d+x", re.sub(r"WARNING: MEMORY\.md.*", "", text))


@pytest.fixture
def folder():
    """Not in /tmp, where a stray .git from another test would become the root of a tree without one."""
    with tempfile.TemporaryDirectory(dir="/var/tmp", prefix="rulerent-") as name:
        yield Path(name)


def start(folder, number):
    print(f"RULERENT_SEED={SEED}")
    project = "home/work/project" if number % 4 == 3 else "parent/project"
    tree = Tree(folder, git=number % 6 != 5, project=project)
    tree.managed = tree.root / "etc/claude-code"
    tree.managed.mkdir(parents=True)
    grower = Grower(tree, f"{SEED}/{number}")
    return tree, grower, grower.random.choice((".", ".", "a", "a/b"))


@pytest.mark.parametrize("number", TREES)
def test_claude_code_is_sent_the_pile(folder, number):
    tree, grower, cwd = start(folder, number)
    grower.claude_code(managed=can_manage())
    check_claude_code(tree, cwd)


@pytest.mark.parametrize("number", TREES[: len(TREES) // 3])
def test_claude_code_is_sent_the_pile_of_a_worktree_inside_its_main_checkout(folder, number):
    tree, grower, cwd = start(folder, number)
    grower.claude_code(managed=can_manage())
    make_worktree(tree.project, of=tree.project.parent)
    check_claude_code(tree, cwd)


def test_a_worktree_borrows_only_the_kinds_that_it_has_no_folder_for(folder):
    tree, _, _ = start(folder, 0)
    listed = "---\nname: n{0}\ndescription: MK{0}x\n---\n".format
    tree.write(
        {"../main/CLAUDE.md": "MK0x", ".claude/commands/.keep": "", "a/.claude/agents/z.md": listed(1)}
    )
    kinds = ("agents/y.md", "skills/s/SKILL.md", "commands/c.md")
    tree.write({f"../main/.claude/{name}": listed(number) for number, name in enumerate(kinds, 2)})
    make_worktree(tree.project, of=tree.project.parent / "main")

    assert check_claude_code(tree, "a") == ["MK1x", "MK2x", "MK3x"]


def test_a_subagent_that_is_named_by_a_number_is_not_listed(folder):
    tree, _, _ = start(folder, 0)
    tree.write({".claude/agents/a.md": "---\nname: 1\ndescription: MK1x\n---\n"})

    assert check_claude_code(tree, ".") == []


def check_claude_code(tree, cwd):
    launch = tree.launch(cwd)
    pile = load_pile(launch, "claude-code")
    reads = sorted(launch.cwd.rglob("x.py"))
    requests = sent("claude-code", launch.cwd, tree.home, reads, tree.managed.parent)

    assert markers("\n".join(file.text for file in pile.always)) == markers(requests[0])
    for file in pile.always:
        quoted = "\n".join(f"> {line}" for line in file.text.split("\n"))
        assert (quoted if file.kind is Kind.MEMORY else file.text) in requests[0], file.shown
    later = [file.text for file in pile.files if file.loads is Loads.CONDITIONAL]
    assert set(markers("\n".join(later))) == set(markers(requests[-1])) - set(markers(requests[0]))
    return markers(requests[0])


@pytest.mark.parametrize("number", TREES)
def test_codex_is_sent_the_pile(folder, number):
    tree, grower, cwd = start(folder, number)
    grower.codex()
    launch = tree.launch(cwd)
    pile = load_pile(launch, "codex")
    [request] = sent("codex", launch.cwd, tree.home)

    assert markers("\n".join(file.text for file in pile.always)) == markers(request)
    for file in pile.always:
        assert file.text in request, file.shown
