"""A policy that runs the hooks of a settings file."""

import json

from in_process import project

__all__ = ["project"]


def test_the_only_hook_of_a_group_is_taken_out_whole(project):
    commands = [f"if grep -qE '{word}|x{{9}}'; then exit 2; fi" for word in ("sudo", "mkfs")]
    groups = [{"matcher": "Bash", "hooks": [{"type": "command", "command": one}]} for one in commands]
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": groups}}))
    project.policy(files=[".claude/settings.json"], settings=".claude/settings.json")
    swept = project.cases(flag=["sudo ls"], ok=["ls"]).ablate()
    assert list(swept.verdicts.values()) == ["load-bearing", "unmeasured/no-case"]
