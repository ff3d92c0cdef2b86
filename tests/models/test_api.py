"""What is sent to the two APIs, and how their replies are read."""

import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from api_models import KINDS, PILE, REQUEST, ask, exchange, model_of
from scripted import plan_for
from servers import Raw, Says, Server

from rulerent.core.errors import InputError
from rulerent.core.reply import NoReply, Usage
from rulerent.core.request import PileText
from rulerent.experiments.calls import Call, Terms, open_scheduler

both = pytest.mark.parametrize("kind", KINDS)


def chat(reason="stop", **message):
    return Raw(body={"choices": [{"message": message, "finish_reason": reason}]})


def message(*blocks, reason="end_turn"):
    return Raw(body={"content": blocks, "stop_reason": reason})


@both
def test_the_pile_opens_the_user_message(kind):
    answer, sent = exchange(kind, "pnpm add lodash")
    assert (answer.text, answer.cut_off, answer.model) == ("pnpm add lodash", False, "scripted")
    assert answer.usage == Usage(input=len(sent.text.split()) + 7, output=3)
    assert (sent.system, sent.ask) == ("", "Add lodash.")
    assert "- Use pnpm." in sent.user
    assert sent.path == {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[kind]
    assert set(sent.body) == {"model", "messages", "max_tokens"}


@both
def test_settings_reach_the_server(kind):
    request = replace(REQUEST, answers=3, system="Be brief.")
    keys = {"channel": "system", "temperature": 0, "max_tokens": 50, "options": {"top_p": 0.5}}
    _, sent = exchange(kind, request=request, **keys)
    assert sent.user == "Add lodash."
    assert sent.system.endswith("- Use pnpm.\n</instructions>\n\nBe brief.")
    assert [sent.body[key] for key in ("temperature", "max_tokens", "top_p")] == [0, 150, 0.5]


@both
def test_half_a_character_is_neither_sent_nor_stored(kind):
    answer, sent = exchange(kind, "a\ud83d", replace(REQUEST, ask="b\udc80"))
    assert (answer.text, sent.ask) == ("a?", "b?")


def test_a_budget_for_thinking_comes_on_top_of_the_answer():
    options = {"thinking": {"type": "enabled", "budget_tokens": 3000}}
    assert exchange("anthropic", max_tokens=100, options=options)[1].body["max_tokens"] == 3100


@pytest.mark.parametrize(
    ("name", "options", "field"),
    [
        ("llama3", {}, "max_tokens"),
        ("gpt-oss:20b", {}, "max_tokens"),
        ("gpt-5-mini", {}, "max_completion_tokens"),
        ("o3", {}, "max_completion_tokens"),
        ("my-deployment", {"limit_field": "max_completion_tokens"}, "max_completion_tokens"),
    ],
)
def test_the_limit_goes_in_the_field_that_the_server_heeds(name, options, field):
    assert set(exchange("openai", name=name, options=options)[1].body) == {"model", "messages", field}


@pytest.mark.parametrize("channel", ["user", "system"])
def test_anthropic_caches_the_pile_alone_and_only_if_it_comes_again(channel):
    def marked(request):
        body = exchange("anthropic", request=request, channel=channel)[1].body
        blocks = [*body.get("system", []), *body["messages"][0]["content"]]
        return [block["text"] for block in blocks if "cache_control" in block]

    (text,) = marked(replace(REQUEST, system="Be brief."))
    assert text.endswith("- Use pnpm.\n</instructions>")
    assert marked(replace(REQUEST, reused=False)) == marked(replace(REQUEST, pile=())) == []


def test_openais_own_host_gets_a_cache_key_for_each_pile():
    body = model_of("openai", "gpt-4.1").body
    other = (replace(PILE[0], text="- Use npm."),)
    assert body(REQUEST)["prompt_cache_key"] == body(replace(REQUEST, ask="Other."))["prompt_cache_key"]
    assert body(REQUEST)["prompt_cache_key"] != body(replace(REQUEST, pile=other))["prompt_cache_key"]
    assert set(body(REQUEST)) == {"model", "messages", "max_completion_tokens", "prompt_cache_key"}


@pytest.mark.parametrize("name", ["gpt-5.6-sol", "gpt-6-astra"])
def test_newer_openai_models_get_a_breakpoint_after_the_pile(name):
    model = model_of("openai", name)
    for reused in (True, False):
        body = model.body(replace(REQUEST, reused=reused))
        assert body["prompt_cache_options"] == {"mode": "explicit"}
        parts = body["messages"][0]["content"]
        assert ["prompt_cache_breakpoint" in part for part in parts] == [reused, False]


@pytest.mark.parametrize(
    ("kind", "step", "text", "cut_off"),
    [
        ("openai", Says("pnpm", cut_off=True), "pnpm", True),
        ("openai", chat("content_filter", content="pnpm"), "pnpm", True),
        ("openai", chat("tool_calls", content=None), "", True),
        ("openai", chat("length", content=None, reasoning_content="npm?"), "", True),
        ("openai", chat(content=None, refusal="I cannot."), "I cannot.", False),
        ("openai", chat(content=[{"type": "thinking"}, {"type": "text", "text": "pnpm"}]), "pnpm", False),
        ("openai", "\n<think>npm?\n</think>\n\npnpm", "pnpm", False),
        ("openai", "npm?\n</think>\n\npnpm", "pnpm", False),
        ("openai", "<think>npm, or", "", False),
        ("anthropic", "<thinking>a</thinking> b", "<thinking>a</thinking> b", False),
        ("openai", "Strip `<think>` and `</think>`.", "Strip `<think>` and `</think>`.", False),
        ("openai", "As in:\n<think>\nx\n</think>\ny", "As in:\n<think>\nx\n</think>\ny", False),
        ("openai", Says("pnpm", usage={"prompt_tokens": 9, "completion_tokens": 2048}), "pnpm", True),
        ("anthropic", Says("pnpm", cut_off=True), "pnpm", True),
        ("anthropic", message(reason="refusal"), "", True),
        ("anthropic", message(reason="pause_turn"), "", True),
        ("anthropic", message(reason="model_context_window_exceeded"), "", True),
        (
            "anthropic",
            message({"type": "thinking", "thinking": "npm"}, {"type": "text", "text": "a"}),
            "a",
            False,
        ),
    ],
)
def test_only_the_models_finished_answer_counts_as_one(kind, step, text, cut_off):
    answer, _ = exchange(kind, step)
    assert (answer.text, answer.cut_off) == (text, cut_off)


CACHED = {"cached_tokens": 60, "cache_write_tokens": 30}
CREATED = {"cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}


@pytest.mark.parametrize(
    ("kind", "usage", "found"),
    [
        (
            "openai",
            {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": CACHED},
            (10, 60, 30, 5),
        ),
        ("openai", {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 400}, (100, 0, 0, 300)),
        ("openai", {"prompt_tokens": 0, "completion_tokens": 0}, None),
        ("anthropic", {"input_tokens": 10, "output_tokens": 5, **CREATED}, (10, 60, 30, 5)),
        ("anthropic", {"input_tokens": 0, "output_tokens": 0}, None),
    ],
)
def test_usage_means_the_same_for_both(kind, usage, found):
    assert exchange(kind, Says("ok", usage=usage))[0].usage == (found and Usage(*found))


def test_a_server_that_cuts_the_pile_down_to_its_window_ends_the_run():
    full = Says("ok", usage={"prompt_tokens": 4096, "completion_tokens": 1})
    long, fitting = ((PileText("AGENTS.md", "", "- Use pnpm.\n" * times),) for times in (3000, 700))
    answer, _ = exchange("openai", full, replace(REQUEST, pile=long))
    assert isinstance(answer, NoReply)
    assert answer.fault == "fatal"
    assert exchange("openai", full, replace(REQUEST, pile=fitting))[0].text == "ok"

    with Server(lambda _: full) as server:
        provider = model_of("openai", base_url=server.url())
        provider.endpoint.is_providers = True
        assert ask(provider, replace(REQUEST, pile=long)).text == "ok", "a provider never cuts a prompt"


@both
def test_the_fingerprint_follows_the_settings_and_not_a_local_port(kind):
    def fingerprint(base_url="http://127.0.0.1:1", **keys):
        return model_of(kind, base_url=base_url, **keys).fingerprint(REQUEST)

    assert fingerprint() == fingerprint("http://localhost:2/", concurrency=9, timeout=9)
    changes = [
        {},
        {"name": "other"},
        {"channel": "system"},
        {"temperature": 0},
        {"max_tokens": 9},
        {"options": {"top_k": 1}},
        {"base_url": "http://127.0.0.1:1/other"},
        {"base_url": "https://a.test"},
        {"base_url": "https://a.test:8443"},
    ]
    assert len({fingerprint(**change) for change in changes}) == len(changes)


@both
def test_four_calls_run_at_once(kind):
    together = threading.Barrier(4, timeout=60)

    def script(request):
        if request.number:
            together.wait()
        return "ok"

    with Server(script) as server:
        model = model_of(kind, base_url=server.url(kind))
        with open_scheduler(None, [model], plan_for(model), Terms(approve=True)) as scheduler:
            answers = scheduler.ask([Call(model, REQUEST)] * 13, "test")
    assert [answer.text for answer in answers] == ["ok"] * 13
    assert server.peak == 4


@both
@pytest.mark.parametrize(
    "keys",
    [{"name": ""}, {"permissions": "bypass"}, {"options": {"top_p": float("nan")}}, {"options": {"seed": 1}}],
)
def test_a_setting_that_cannot_work_is_refused(kind, keys):
    with pytest.raises(InputError):
        model_of(kind, **keys)


def test_making_a_model_loads_no_sdk():
    code = """
import sys
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig
for kind in ("openai", "anthropic"):
    make_model(ModelConfig(model=kind + ":x", base_url="http://127.0.0.1:1"), None)
assert not {"openai", "anthropic", "genai_prices"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_base_url_with_v1_serves_for_anthropic_too():
    with Server() as server:
        ask(model_of("anthropic", base_url=server.url("openai")))
    assert server.requests[0].path == "/v1/messages"
