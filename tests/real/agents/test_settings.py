"""`read_hooks` against what the real programs run."""

import json
import subprocess
from pathlib import Path

import pytest
from real.agents.stage import Stage

from rulerent.agents.protocol import AGENTS, hook_environment
from rulerent.agents.settings import read_hooks
from rulerent.core.errors import InputError

SAVED_AS = {
    "utf-8-bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "comment": lambda text: f"// hooks\n{text}".encode(),
    "description": lambda text: text.replace("{", '{"description": "x", ', 1).encode(),
    "schema": lambda text: text.replace("{", '{"$schema": "x", ', 1).encode(),
    "remark-among-events": lambda text: text.replace('"hooks": {', '"hooks": {"_note": "x", ').encode(),
    "null-matcher": lambda text: text.replace('[{"hooks"', '[{"matcher": null, "hooks"').encode(),
    "no-type": lambda text: text.replace('"type": "command", ', "").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("agent", AGENTS)
def test_a_file_is_refused_when_the_agent_would_not_run_its_hook(agent, form, tmp_path: Path):
    stage = Stage(agent, tmp_path)
    stage.run(
        SAVED_AS[form](json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [stage.recorder("seen")]}]}}))
    )

    if stage.logged("seen"):
        assert len(read_hooks(stage.settings, agent, "settings")) == 1
    else:
        with pytest.raises(InputError):
            read_hooks(stage.settings, agent, "settings")


@pytest.mark.parametrize("agent", AGENTS)
def test_the_shell_line_gives_a_program_the_arguments_that_the_agent_gives_it(agent, tmp_path: Path):
    stage = Stage(agent, tmp_path)
    stage.install("argv", f'printf "<%s>" "$@" >> {stage.log("argv")}; echo >> {stage.log("argv")}')
    args = ["${CLAUDE_PROJECT_DIR}/a", "$CLAUDE_PROJECT_DIR/b", "${HOME}", "~/c", "it's *", ""]
    stage.run({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "argv", "args": args}]}]})

    (hook,) = read_hooks(stage.settings, agent, "settings")
    env = {"PATH": stage.path, "HOME": str(stage.home), **hook_environment(agent, str(stage.project))}
    subprocess.run(["/bin/sh", "-c", hook.command], env=env, check=True)

    by_the_agent, by_the_line = stage.logged("argv")
    assert by_the_line == by_the_agent


@pytest.mark.parametrize("extra", [{"async": True}, {"asyncRewake": True}, {"if": "Bash(other *)"}], ids=str)
@pytest.mark.parametrize("agent", AGENTS)
def test_a_hook_blocks_unless_it_is_read_as_async_or_conditional(agent, extra, tmp_path: Path):
    stage = Stage(agent, tmp_path)
    blocker = {"type": "command", "command": "echo no >&2; exit 2", **extra}
    stage.run({"PreToolUse": [{"hooks": [blocker]}]}, [stage.shell_call("stub a")])

    (hook,) = read_hooks(stage.settings, agent, "settings")
    assert stage.logged("stub") == (["a"] if hook.is_async or hook.condition else [])
