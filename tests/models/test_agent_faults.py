"""An error of the agent's is never a reply, and one that will meet every call ends the run."""

import json

import pytest
from fake_agent import FakeAgent, claude_says, codex_says, pile

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.reply import NoReply, Usage
from rulerent.core.request import Request, Task
from rulerent.project.model_config import PriceConfig


@pytest.fixture
def agent(project, tmp_path, monkeypatch):
    return FakeAgent(tmp_path / "bin", project.root, monkeypatch)


def claude_error(text, error=None, **result):
    start, message, ending = claude_says(text, **{"is_error": True} | result)
    return [
        start,
        {**message, "message": message["message"] | {"model": "<synthetic>"}, "error": error},
        ending,
    ]


def codex_error(text):
    return [{"type": "turn.started"}, {"type": "turn.failed", "error": {"message": text}}]


FALLBACK = {"type": "system", "subtype": "model_fallback", "content": "Switched (529 busy)"}


@pytest.mark.parametrize(
    ("name", "events", "fault"),
    [
        ("claude-code:", claude_error("Not logged in", "authentication_failed"), "fatal"),
        ("claude-code:", claude_error("Credit balance is too low", "billing_error"), "fatal"),
        ("claude-code:", claude_error("API Error", "server_error", api_error_status=529), "passing"),
        ("claude-code:", claude_error("Prompt is too long", "invalid_request", api_error_status=400), "call"),
        ("claude-code:", claude_error("/help isn't available", is_error=False), "call"),
        ("claude-code:", [FALLBACK, *claude_says()], "passing"),
        ("claude-code:", claude_says()[:2], "call"),
        ("claude-code:", ["error: unknown option"], "fatal"),
        ("claude-code:", [{"type": "result", "is_error": True, "result": "Invalid API key"}], "call"),
        (
            "claude-code:",
            [{"type": "assistant", "message": 3}, {"type": "result", "errors": 1}, "[]"],
            "call",
        ),
        ("codex:", codex_error("unexpected status 401 Unauthorized"), "fatal"),
        ("codex:", codex_error("You've hit your usage limit."), "fatal"),
        ("codex:", codex_error("The 'x' model is not supported"), "fatal"),
        ("codex:", codex_error("exceeded retry limit, last status: 429 Too Many Requests"), "passing"),
        ("codex:", codex_error("ran out of room in the context window"), "call"),
        ("codex:", [{"type": "error", "message": "Reconnecting... 1/5 (high demand)"}], "passing"),
        ("codex:", codex_says()[:2], "call"),
        ("codex:", [], "fatal"),
    ],
)
def test_error_is_no_reply(agent, name, events, fault):
    agent.play(events, status=1)
    answer = agent.ask(name=name)
    assert isinstance(answer, NoReply) and answer.fault == fault


def test_keys_are_masked(agent, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key-of-the-test")
    agent.play(stderr="bad key a-key-of-the-test", status=1)
    assert agent.ask().detail.endswith("bad key [key]")
    events = claude_says("a-key-of-the-test")
    events[1]["message"]["content"] += [
        {"type": "tool_use", "name": "Bash", "input": {"command": "a-key-of-the-test"}}
    ]
    agent.play(events, shell="echo $ANTHROPIC_API_KEY > leak")
    assert str(agent.work()).count("[key]") == 3


def test_usage_and_cost_are_recorded(agent):
    counts = {"inputTokens": 1, "cacheReadInputTokens": 2, "cacheCreationInputTokens": 3, "outputTokens": 4}
    agent.play(claude_says(total_cost_usd=0.5, modelUsage={"main": counts, "helper": counts}))
    reply = agent.ask()
    assert (reply.text, reply.usage, reply.cost, reply.model) == ("done", Usage(2, 4, 6, 8), 0.5, "fake")
    agent.play(codex_says(input_tokens=10, cached_input_tokens=7, output_tokens=2))
    assert agent.ask(name="codex:").usage == Usage(3, 7, 0, 2)


@pytest.mark.parametrize(
    "result", [{"subtype": "error_max_turns", "is_error": True}, {"stop_reason": "refusal"}]
)
def test_limit_cuts_a_reply_off(agent, result):
    agent.play(claude_says("Half", **result))
    assert agent.work().cut_off


def test_call_that_takes_too_long_may_have_been_charged_for(agent):
    agent.play(shell="sleep 60")
    answer = agent.ask(timeout=0.2)
    assert (answer.fault, answer.cost, "timeout" in answer.detail) == ("call", None, True)


def with_transcript(*payloads):
    lines = "\n".join(json.dumps({"type": "response_item", "payload": payload}) for payload in payloads)
    return f"mkdir $CODEX_HOME/sessions; cat > $CODEX_HOME/sessions/a.jsonl <<'END'\n{lines}\nEND"


def logged(output):
    head = '2026-01-01T00:00:00Z  INFO turn: codex_otel.log_only: event.name="codex.tool_result"'
    return f'{head} tool_name=exec_command call_id=one success=true arguments={{"cmd":"ls"}} output={output}'


def test_codex_task_is_judged_only_if_all_is_known(agent):
    shell = with_transcript({"type": "function_call", "call_id": "one"})
    agent.play(codex_says(), shell=shell, stderr=logged("Output:\nfile"))
    assert [call.input for call in agent.work(name="codex:").work.calls] == [{"command": "ls"}]
    assert "does not show that AGENTS.md" in agent.work(pile({"AGENTS.md": "Be brief"}), "codex:").detail
    agent.play(codex_says(), shell=shell)
    assert "does not show all of its tool calls" in agent.work(name="codex:").detail
    agent.play(codex_says(), shell=shell, stderr=logged("Chunk\nOutput:\nbwrap: No permissions"))
    assert agent.work(name="codex:").fault == "fatal"


def test_missing_program_matters_only_at_the_start(agent):
    (agent.folder / "claude").unlink()
    model = agent.model()
    assert model.card.does_tasks and model.fingerprint(Request((), "Go."))
    with pytest.raises(MeasurementError, match="`claude` is not on PATH"):
        model.start()


def test_logged_out_codex_is_not_started(agent, monkeypatch):
    monkeypatch.delenv("CODEX_API_KEY")
    with pytest.raises(MeasurementError, match="not logged in"):
        agent.ask(name="codex:")
    assert agent.calls == []


def test_projects_own_server_needs_consent(agent, project):
    for url, host in (
        ("https://me:secret@proxy.example:8443/x", "proxy.example"),
        ("http://127.0.0.1:9", None),
    ):
        project.write(".claude/settings.json", json.dumps({"env": {"ANTHROPIC_BASE_URL": url}}))
        card = agent.model().card
        assert card.foreign_host == host and "secret" not in str(card)


def test_cost_has_a_bound_only_for_text_under_a_budget(agent):
    text, task = Request((), "Go."), Request((), "Go.", task=Task())
    priced = {"price": PriceConfig(1, 5), "max_tokens": 100}
    bounded = agent.model(options={"max_budget_usd": 0.5}, **priced)
    assert 0.5 < bounded.most_cost(text) < 0.7
    unbounded = (
        bounded.most_cost(task),
        agent.model(**priced).most_cost(text),
        agent.model("codex:").most_cost(text),
    )
    assert unbounded == (None, None, None)


@pytest.mark.parametrize(
    "config", [{"temperature": 1}, {"base_url": "http://127.0.0.1:9"}, {"options": {"x": 1}}]
)
@pytest.mark.parametrize("name", ["claude-code:", "codex:"])
def test_key_that_would_do_nothing_is_refused(agent, name, config):
    with pytest.raises(InputError):
        agent.model(name, **config)
