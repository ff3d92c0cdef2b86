"""Which commands can be forked, and which imports are done ahead."""

import pytest

from rulerent.policies.warm.launch import NotForkable, script_of
from rulerent.policies.warm.libraries import leading_imports


@pytest.fixture
def root(project):
    project.write("hooks/guard.py", "#!/usr/bin/env python3\n")
    project.write("hooks/by uv.py", "#!/usr/bin/env -S uv run --script\n")
    project.write("hooks/guard.sh", "#!/bin/sh\n")
    (project.root / "linked.py").symlink_to("hooks/guard.py")
    (project.root / "outside.py").symlink_to(__file__)
    return project.root.resolve()


@pytest.mark.parametrize(
    "command",
    [
        "python3 hooks/guard.py",
        "exec /usr/bin/python3.8 -u -S ./hooks/guard.py --strict",
        'LEVEL=high python "${CLAUDE_PROJECT_DIR}/hooks/guard.py"',
        '"$CLAUDE_PROJECT_DIR"/hooks/guard.py',
        "uv run --quiet --with pyyaml hooks/guard.py",
        "uv run python hooks/guard.py",
        "python3 linked.py",
    ],
)
def test_the_script_is_found(root, command):
    assert script_of(command, root, {"CLAUDE_PROJECT_DIR": str(root)}) == "hooks/guard.py"


def test_a_shebang_may_name_uv(root):
    assert script_of("'hooks/by uv.py'", root, {}) == "hooks/by uv.py"


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("python3 hooks/guard.py || exit 2", "more than a program"),
        ("python3 hooks/guard.py 2>&1", "more than a program"),
        ("python3 hooks/guard.py\nexit 2", "more than a program"),
        ('python3 hooks/guard.py "$(date)"', "more than a program"),
        ("python3 hooks/guard.py $RULERENT_BRANCH", "more than a program"),
        ("python3 hooks/*.py", "more than a program"),
        ("python3 hooks/guard.py " + "$aaaaaaaa" * 40 + ";", "more than a program"),
        ("python3 -m hooks.guard", "option -m"),
        ("uv run --env-file .env hooks/guard.py", "option --env-file"),
        ("uv run bash hooks/guard.py", "does not run a Python script"),
        ("hooks/guard.sh hooks/guard.py", "does not run a Python script"),
        ("timeout 5 python3 hooks/guard.py", "does not run a Python script"),
        ("python3", "does not run a Python script"),
        ("python3 missing.py", "not a file of the project"),
        ("python3 outside.py", "not a file of the project"),
    ],
)
def test_anything_more_is_left_to_the_shell(root, command, why):
    with pytest.raises(NotForkable, match=why):
        script_of(command, root, {})


@pytest.mark.parametrize(
    ("source", "ahead"),
    [
        (
            '"""Doc."""\nimport json, re as r\nfrom os import path',
            ["import json", "import re", "from os import path"],
        ),
        ("import sys\nsys.path.insert(0, 'lib')\nimport secrets", ["import sys"]),
        ("import json\nimport some_guard\nimport re", ["import json"]),
        ("try:\n import yaml\nexcept ImportError:\n yaml = None\nimport re", ["import yaml", "import re"]),
        ("try:\n import yaml\n go()\nexcept ImportError:\n pass\nimport re", ["import yaml"]),
        ("import json\nimport random\nimport re", ["import json", "import shlex"]),
        ("import guard\nimport re", []),
        ("import (", []),
    ],
)
def test_only_the_libraries_that_it_begins_with_are_imported_ahead(project, source, ahead):
    project.write("random.py", "import shlex\nimport guard\n")
    assert leading_imports(project.write("guard.py", source)) == ahead
