import json
import os

import pytest

from rulerent.agents.codex.config import read_config
from rulerent.agents.launch import Launch


@pytest.fixture
def config(project, private_home):
    (project.root / ".git").mkdir()
    (project.root / "sub").mkdir()
    (private_home / ".codex").mkdir()

    def read(user="", *, trust=None, cwd="", with_user=True, **options):
        levels = "".join(
            f"projects.{json.dumps(str(project.root / folder))}.trust_level = {json.dumps(level)}\n"
            for folder, level in (trust or {}).items()
        )
        (private_home / ".codex/config.toml").write_text(levels + user)
        return read_config(Launch.at(project.root / cwd, project.root, user=with_user), **options)

    return read


def test_a_project_counts_only_where_it_is_trusted(project, config):
    project.write(".codex/config.toml", "project_doc_max_bytes = 10")
    user = "project_doc_max_bytes = 20"
    assert config(user).project_doc_max_bytes == 20
    assert config(user, trust={"": "untrusted"}).project_doc_max_bytes == 20
    assert config(user, trust={"": "trusted"}).project_doc_max_bytes == 10
    assert config(user, trust={"": "trusted"}, trusted=False).project_doc_max_bytes == 20
    assert config(user, trusted=True).project_doc_max_bytes == 10


def test_without_the_user_the_project_is_trusted_and_alone(project, config):
    project.write(".codex/config.toml", "project_doc_max_bytes = 10")
    found = config('developer_instructions = "mine"', trust={"": "untrusted"}, with_user=False)
    assert (found.trust, found.project_doc_max_bytes, found.developer_instructions) == ("trusted", 10, None)


def test_the_innermost_folder_wins_and_has_its_own_trust(project, config):
    project.write(".codex/config.toml", 'developer_instructions = "outer"')
    project.write("sub/.codex/config.toml", '\n# note\nmodel = "m"\ndeveloper_instructions = "inner"')
    found = config(trust={"": "trusted"}, cwd="sub")
    assert (found.developer_instructions, found.place("developer_instructions").line) == ("inner", 3)
    found = config(trust={"": "trusted", "sub": "untrusted"}, cwd="sub")
    assert (found.developer_instructions, found.trust) == ("outer", "untrusted")


def test_a_worktree_has_the_trust_of_its_checkout(project, config):
    project.write("sub/.git", f"gitdir: {project.root}/.git/worktrees/sub\n")
    assert config(trust={"": "trusted"}, cwd="sub").trust == "trusted"


def test_only_the_user_chooses_the_root_markers(project, config):
    project.write(".codex/config.toml", "project_root_markers = []")
    assert config(trust={"": "trusted"}, cwd="sub").project_root == project.root
    assert config("project_root_markers = []", cwd="sub").project_root == project.root / "sub"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b'model = "m"\nx = \n', 2),
        (b'\n\nproject_doc_max_bytes = "many"', 3),
        (b'approval_policy = "untrusted"', 1),
        (b"sandbox_mode = []", 1),
        (b"\n# \xe9", 2),
        ("x = 1".encode("utf-16"), 1),
        (b"x = " + b"[" * 5000, 1),
    ],
)
def test_a_fault_has_its_line_and_matters_only_in_a_trusted_project(project, config, content, line):
    project.write(".codex/config.toml", "").write_bytes(content)
    assert [(fault.file, fault.line) for fault in config(trusted=True).faults] == [
        (".codex/config.toml", line)
    ]
    assert not config().faults


def test_a_byte_order_mark_and_toml_1_1_are_no_faults(project, config):
    text = '\ufeffx = {\n  a = "{#", # why\n  b = 2, # last\n}\ndeveloper_instructions = "\\e\\x41"\n'
    project.write(".codex/config.toml", text)
    found = config(trusted=True)
    assert (found.faults, found.developer_instructions) == ((), "\x1bA")


def test_a_fifo_is_a_fault_and_no_hang(project, config):
    (project.root / ".codex").mkdir()
    os.mkfifo(project.root / ".codex/config.toml")
    assert "cannot be read" in config(trusted=True).faults[0].reason


def test_a_projects_sandbox_mode_beats_the_users_permission_profile(project, config):
    project.write(".codex/config.toml", 'sandbox_mode = "danger-full-access"')
    user = 'default_permissions = ":workspace"\nsandbox_mode = "read-only"'
    assert config(user).sandbox_mode == "workspace-write"
    assert config(user, trusted=True).sandbox_mode == "danger-full-access"
