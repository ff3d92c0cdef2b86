"""A failed call is never a reply, and its kind decides what the run does next."""

import threading
import time
from email.utils import formatdate

import pytest
from api_models import KINDS, REQUEST, ask, exchange, model_of
from scripted import plan_for
from servers import Cut, Raw, Server, failure

from rulerent.core.errors import MeasurementError
from rulerent.core.reply import NoReply
from rulerent.experiments.calls import Call, Terms, open_scheduler
from rulerent.models.api.faults import retry_after

both = pytest.mark.parametrize("kind", KINDS)


@both
@pytest.mark.parametrize(
    ("step", "fault", "cost"),
    [
        *((failure(status), "fatal", 0) for status in (401, 402, 403, 404)),
        (failure(429, "You exceeded your current quota.", "insufficient_quota"), "fatal", 0),
        (failure(400, "Your credit balance is too low."), "fatal", 0),
        (failure(400, "You have reached your specified API usage limits."), "fatal", 0),
        (failure(400, "The prompt is too long."), "call", 0),
        (failure(429, "Quota exceeded for requests per minute."), "passing", 0),
        (failure(500), "passing", 0),
        (failure(529), "passing", 0),
        (Raw(504, "<html>Gateway time-out</html>"), "passing", None),
        (failure(200), "passing", None),
        (failure(200, kind="authentication_error"), "fatal", None),
        (Cut(), "passing", None),
        (Cut("half a reply"), "passing", None),
        (Raw(body="not gzip", headers={"Content-Encoding": "gzip"}), "passing", None),
        (Raw(204), "passing", None),
        ("Not logged in · Please run /login", "call", None),
    ],
)
def test_each_failure_has_its_kind_and_is_tried_once(kind, step, fault, cost):
    answer, _ = exchange(kind, step)
    assert (answer.fault, answer.cost) == (fault, cost)


GARBAGE = [
    "<html>Sign in</html>",
    b"\xff\xfe\x00",
    "[" * 100_000,
    None,
    [],
    {},
    {"choices": [], "content": None},
    {"choices": [{"finish_reason": "stop"}], "content": "text", "stop_reason": "end_turn"},
    {"choices": [{"message": {"content": "half"}}], "content": [{"type": "text", "text": "half"}]},
    {"choices": [{"message": {"content": "half"}, "finish_reason": "error"}]},
    {"choices": [{"message": {"content": "half"}, "finish_reason": "stop", "error": {"code": 502}}]},
    {"choices": [{"message": {"content": 5}, "finish_reason": "stop"}]},
]


@both
@pytest.mark.parametrize("body", GARBAGE, ids=range(len(GARBAGE)))
def test_garbage_is_no_reply(kind, body):
    answer, _ = exchange(kind, Raw(body=body))
    assert isinstance(answer, NoReply)
    assert "not a whole reply" in answer.detail


@both
def test_the_servers_own_words_are_passed_on(kind):
    assert exchange(kind, failure(404, "No such\nmodel."))[0].detail == "HTTP 404: No such model."


@both
def test_a_timeout_may_have_been_paid_for(kind):
    over = threading.Event()
    with Server(lambda _: over.wait(60) and "late") as server:
        answer = ask(model_of(kind, base_url=server.url(kind), timeout=0.3))
        over.set()
    assert (answer.fault, answer.cost) == ("passing", None)
    assert "`timeout`" in answer.detail


@both
def test_a_server_that_has_stopped_costs_nothing(kind):
    with Server() as server:
        model = model_of(kind, base_url=server.url(kind))
    answer = ask(model)
    assert (answer.fault, answer.cost) == ("passing", 0)
    assert "cannot be reached" in answer.detail


NOON = "Sun, 06 Nov 1994 12:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "0.25"}, 0.25),
        ({"retry-after": "0"}, 0),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Sun, 06 Nov 1994 12:00:09 GMT", "date": NOON}, 9),
        ({"retry-after": "Sunday, 06-Nov-94 12:00:09 GMT", "date": NOON}, 9),
        ({"retry-after": "Sun Nov  6 12:00:09 1994", "date": NOON}, 9),
        ({"retry-after": NOON}, 0),
        *(({"retry-after": text}, None) for text in ("soon", "-1", "nan", "inf", "")),
    ],
)
def test_retry_after_in_each_form(headers, seconds):
    assert retry_after(headers) == seconds


@both
def test_a_date_is_read_against_our_clock_if_the_server_gives_none(kind):
    answer, _ = exchange(kind, failure(503, retry_after=formatdate(time.time() + 3600, usegmt=True)))
    assert 3000 < answer.retry_after <= 3600


def run(kind, server, calls):
    model = model_of(kind, base_url=server.url(kind))
    with open_scheduler(None, [model], plan_for(model), Terms(approve=True)) as scheduler:
        return scheduler.ask([Call(model, REQUEST)] * calls, "test"), scheduler.spending


@both
def test_every_attempt_is_one_that_the_scheduler_counts(kind):
    with Server(lambda request: failure(429, retry_after=0) if request.number < 2 else "ok") as server:
        (answer,), spending = run(kind, server, 1)
    assert (answer.text, spending.calls, len(server.requests)) == ("ok", 3, 3)


@both
def test_a_bad_key_ends_the_run_at_the_first_call(kind):
    with Server(lambda _: failure(401)) as server, pytest.raises(MeasurementError, match="401"):
        run(kind, server, 50)
    assert len(server.requests) == 1
