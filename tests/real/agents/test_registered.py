"""`registered_hooks` and `hook_findings` against the hooks that the real programs run."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from real.agents.stage import Stage
from real.agents.worktrees import make_worktree

from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.hooks.findings import hook_findings
from rulerent.agents.hooks.registry import registered_hooks
from rulerent.agents.launch import Launch
from rulerent.agents.protocol import AGENTS

MALFORMED = {
    "no-command": {"hooks": [{"type": "command"}]},
    "fractional-timeout": {"hooks": [{"type": "command", "command": "true", "timeout": 1.5}]},
    "no-list": {"type": "command", "command": "true"},
}


def logger(stage: Stage, name: str, **keys) -> dict:
    return {"type": "command", "command": f"echo {name} >> {stage.log('hooks')}", **keys}


def launch(stage: Stage) -> Launch:
    return Launch.at(stage.project, stage.project, user=False)


@pytest.mark.parametrize("event", ["PreToolUse", "Stop"])
@pytest.mark.parametrize("form", MALFORMED)
@pytest.mark.parametrize("agent", AGENTS)
def test_a_hook_survives_a_malformed_neighbour_just_when_it_is_listed(agent, form, event, tmp_path: Path):
    stage = Stage(agent, tmp_path)
    stage.run({event: [MALFORMED[form]], "UserPromptSubmit": [{"hooks": [logger(stage, "ran")]}]})

    listed = [hook for hook in registered_hooks(launch(stage), agent) if hook.event == "UserPromptSubmit"]
    assert len(listed) == len(stage.logged("hooks"))


def test_an_if_is_reported_just_when_its_hook_stays_silent(tmp_path: Path):
    stage = Stage("claude-code", tmp_path)
    conditions = ["Bash", "Bash(stub *)", "Bash()", "bash(stub *)", "stub *", "Bash(stub *", "Bash|Edit", "*"]
    conditions += ["Bash(stub *)|Bash(x)", "Bash(stub *) || Bash(x *)", "Edit(*)"]
    hooks = [logger(stage, str(number), **{"if": text}) for number, text in enumerate(conditions)]
    stage.run({"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}, [stage.shell_call("stub a")])

    silent = {text for number, text in enumerate(conditions) if str(number) not in stage.logged("hooks")}
    assert {finding.text for finding in hook_findings(launch(stage), "claude-code")} == silent


@pytest.mark.parametrize("command", ["python3 gone.py", "bash gone.sh", "./gone.sh", "./gone.sh || exit 2"])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_missing_script_has_the_effect_that_is_claimed(agent, command, tmp_path: Path):
    stage = Stage(agent, tmp_path)
    stage.run(
        {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}, [stage.shell_call("stub a")]
    )

    (finding,) = hook_findings(launch(stage), agent)
    assert ("blocks nothing" if stage.logged("stub") else "blocks every call") in finding.consequence


@pytest.mark.parametrize("switch", ["", "features.hooks = false"])
def test_codex_runs_the_hooks_of_config_toml_just_when_they_are_listed(switch, tmp_path: Path):
    stage = Stage("codex", tmp_path)
    command = json.dumps(logger(stage, "ran")["command"])
    table = f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = {command}\n'
    stage.settings.with_name("config.toml").write_text(f"{switch}\n{table}")
    stage.run({})

    assert len(registered_hooks(launch(stage), "codex")) == len(stage.logged("hooks")) == (not switch)


GROUPS = [{"hooks": [{"type": "command", "command": "true"}]}]
MISPLACED = [{"PreToolUse": GROUPS}, {"Stop": GROUPS}, {"_off": {"PreToolUse": GROUPS}}, {"hooks": GROUPS}]


@pytest.mark.parametrize("keys", MISPLACED, ids=lambda keys: next(iter(keys)))
def test_misplaced_hooks_void_the_permissions_just_when_that_is_claimed(keys, tmp_path: Path):
    stage = Stage("claude-code", tmp_path)
    settings = {"permissions": {"deny": ["Bash(stub *)"]}, **keys}
    stage.run(json.dumps(settings).encode(), [stage.shell_call("stub a")])

    (file,) = read_settings(launch(stage))
    assert bool(file.fault) == bool(stage.logged("stub"))


@pytest.mark.parametrize("name", ["hooks.json", "config.toml"])
def test_codex_runs_the_main_checkouts_hooks_in_a_worktree(name, tmp_path):
    stage = Stage("codex", tmp_path)
    outer = stage.recorder("outer")
    texts = {
        "hooks.json": json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [outer]}]}}),
        "config.toml": "[[hooks.UserPromptSubmit]]\n[[hooks.UserPromptSubmit.hooks]]\n"
        f'type = "command"\ncommand = {json.dumps(outer["command"])}\n',
    }
    make_worktree(stage.project, of=stage.root / "main")
    (stage.root / "main/.codex").mkdir()
    (stage.root / "main/.codex" / name).write_text(texts[name])

    stage.run({"UserPromptSubmit": [{"hooks": [stage.recorder("own")]}]})

    assert (len(stage.logged("outer")), stage.logged("own")) == (1, [])
    with_user = replace(launch(stage), user=True, home=stage.home, codex_dir=stage.home / ".codex")
    assert [hook.command for hook in registered_hooks(with_user, "codex")] == [outer["command"]]
