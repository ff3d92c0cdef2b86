"""`read_reply` against what the real programs do."""

import json
from pathlib import Path

import pytest
from real.agents.replies import REASON, Reply, play, replies_for
from real.agents.stage import Run, Stage

from rulerent.agents.protocol import AGENTS, EVENTS, read_reply, strongest
from rulerent.core.outcome import Decision


def before_the_tool(stage: Stage, run: Run, number: int) -> Decision:
    key, call = f"reply-{number}-", f"call_{number}"
    if any(event["type"] == "control_request" and key in json.dumps(event) for event in run.events):
        return Decision.ASK
    if any(event.get("stop_reason") == "tool_deferred" for event in run.events):
        return Decision.NOTHING
    if key not in stage.logged("stub"):
        return Decision.DENY
    results = [meta for event in run.events for meta in event.get("tool_result_meta", [])]
    by_hook = any(m["id"] == call and m["permission_decision"].get("reason_type") == "hook" for m in results)
    return Decision.ALLOW if by_hook else Decision.NOTHING


def on_the_prompt(stage: Stage, run: Run, number: int) -> Decision:
    return Decision.NOTHING if any(f"reply-{number}-" in body for body in run.requests) else Decision.DENY


def after_the_tool(stage: Stage, run: Run, number: int) -> Decision:
    """The tool has run, so to deny is to stop the turn, withhold the output or object to the model."""
    if len(run.requests) <= number + 1:
        return Decision.DENY
    request = json.loads(run.requests[number + 1])
    history = json.dumps(request.get("messages") or request["input"])
    news = history[history.rindex(f'call_{number}"') :]
    objects = REASON in news or "blocking error" in news or "output of" not in news
    return Decision.DENY if objects else Decision.NOTHING


OBSERVERS = {"PreToolUse": before_the_tool, "UserPromptSubmit": on_the_prompt, "PostToolUse": after_the_tool}


def ends_the_run(agent: str, reply: Reply) -> bool:
    return agent == "claude-code" and ('"continue": false' in reply.stdout or '"defer"' in reply.stdout)


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("agent", AGENTS)
def test_every_reply_is_read_as_the_agent_reads_it(agent, event, tmp_path: Path):
    replies = replies_for(event)
    alone = [name for name, reply in replies.items() if ends_the_run(agent, reply)]
    batches = [[name for name in replies if name not in alone], *([name] for name in alone)]
    observed = {}
    for index, names in enumerate(batches):
        stage = Stage(agent, tmp_path / str(index))
        run = play(stage, event, [replies[name] for name in names])
        observed |= {name: OBSERVERS[event](stage, run, number) for number, name in enumerate(names)}

    # The agent goes on after a hook that failed.
    predicted = {
        name: read_reply(agent, event, reply.status, reply.stdout, reply.stderr) or Decision.NOTHING
        for name, reply in replies.items()
    }
    assert {name: (predicted[name], seen) for name, seen in observed.items() if predicted[name] != seen} == {}
    assert {Decision.DENY, Decision.NOTHING} <= set(observed.values())


@pytest.mark.parametrize("names", [("allow", "silence"), ("ask", "allow"), ("ask", "deny")])
def test_the_strongest_of_several_hooks_wins(names, tmp_path: Path):
    stage = Stage("claude-code", tmp_path)
    outputs = [replies_for("PreToolUse")[name].stdout for name in names]
    hooks = [{"type": "command", "command": f"echo '{output}'"} for output in outputs]

    run = stage.run({"PreToolUse": [{"hooks": hooks}]}, [stage.shell_call("stub reply-0-")])

    decisions = [read_reply("claude-code", "PreToolUse", 0, output, "") for output in outputs]
    assert before_the_tool(stage, run, 0) == strongest(decisions)
