import threading
import time

import pytest
from scripted import ScriptedModel, plan_for

from rulerent import InputError, MeasurementError
from rulerent.core.plan import Price
from rulerent.core.reply import NoReply, Reply, Usage
from rulerent.core.request import PileText, Request
from rulerent.experiments.calls import Call, Terms, open_scheduler

YES = Terms(approve=True)


def numbers(request, rng):
    return str(rng.random())


def asks(count):
    return [Request((), f"ask {number}") for number in range(count)]


def run(root, model, requests, terms=YES):
    with open_scheduler(root, [model], plan_for(model), terms) as scheduler:
        return scheduler.ask([Call(model, request) for request in requests], "test"), scheduler.spending


def test_a_second_run_pays_for_nothing_and_needs_no_yes(tmp_path):
    first, _ = run(tmp_path, ScriptedModel(numbers), asks(5))
    model = ScriptedModel(numbers)
    second, spending = run(tmp_path, model, asks(5), Terms())
    assert second == first
    assert (model.started, spending.calls, spending.stored) == (0, 0, 5)


def test_one_stored_reply_is_never_two_samples(tmp_path):
    [first], _ = run(tmp_path, ScriptedModel(numbers), asks(1))
    again, spending = run(tmp_path, ScriptedModel(numbers), asks(1) * 3)
    assert again[0] == first
    assert len({reply.text for reply in again}) == 3
    assert (spending.calls, spending.stored) == (2, 1)


@pytest.mark.parametrize(
    "other",
    [
        Request((PileText("A.md", "x", "x"),), "ask 0"),
        Request((), "ask 0", draw="again"),
        Request((), "ask 0", system="be brief"),
        Request((), "ask 0", answers=2),
    ],
)
def test_a_reply_is_reused_only_for_the_same_request(tmp_path, other):
    run(tmp_path, ScriptedModel(numbers), asks(1))
    assert run(tmp_path, ScriptedModel(numbers), [other])[1].stored == 0


def test_a_reply_is_not_reused_for_another_model(tmp_path):
    run(tmp_path, ScriptedModel(numbers), asks(1))
    assert run(tmp_path, ScriptedModel(numbers, name="other:"), asks(1))[1].stored == 0


def test_the_key_of_a_call_does_not_drift():
    """A change here would make every user pay again for what is stored."""
    call = Call(ScriptedModel(numbers), Request((PileText("A.md", "- é\n", "- é"),), "ask", "0/pair"))
    assert call.key == "2538b663a1caa4904af41454e1a471a9d233273a95aee655bd07b9b0e185917d"


def test_nothing_is_called_or_written_without_a_yes(tmp_path):
    model = ScriptedModel(numbers)
    with pytest.raises(InputError, match="--yes"):
        run(tmp_path, model, asks(1), Terms(approve=lambda plan: False))
    assert (model.started, model.requests, list(tmp_path.iterdir())) == (0, [], [])


def test_a_yes_to_the_plan_does_not_cover_a_foreign_host():
    model = ScriptedModel(numbers, foreign_host="models.example")
    with pytest.raises(InputError, match=r"--allow-host models\.example"):
        run(None, model, asks(1), Terms(approve=True, hosts=["other.example"]))
    assert model.started == 0
    assert run(None, model, asks(1), Terms(approve=True, hosts=["Models.example"]))[1].calls == 1


@pytest.mark.parametrize("card", [{}, {"concurrency": 8}, {"batch": 16}])
def test_the_cap_on_calls_counts_those_in_flight(card):
    model = ScriptedModel(numbers, **card)
    answers, spending = run(None, model, asks(40), Terms(approve=True, max_calls=11))
    assert len(model.requests) == spending.calls == 11
    assert [answer is not None for answer in answers] == [True] * 11 + [False] * 29
    assert spending.cap == "max-calls"


def test_a_run_that_needs_just_its_cap_is_complete():
    assert run(None, ScriptedModel(numbers), asks(3), Terms(approve=True, max_calls=3))[1].cap is None


def test_retries_count_against_the_cap():
    model = ScriptedModel(
        lambda request, rng: "ok" if request.ask == "ask 0" else NoReply("busy", "passing", 0)
    )
    run(None, model, asks(3), Terms(approve=True, max_calls=4))
    assert len(model.requests) == 4


def test_stored_replies_still_come_past_the_cap(tmp_path):
    run(tmp_path, ScriptedModel(numbers), asks(5)[3:])
    answers, _ = run(tmp_path, ScriptedModel(numbers), asks(5), Terms(max_calls=0))
    assert [answer is not None for answer in answers] == [False, False, False, True, True]


@pytest.mark.parametrize(("tokens", "calls"), [(1_000_000, 5), (100_000, 46)])
def test_the_cap_on_cost_holds_with_calls_in_flight(tokens, calls):
    def reply(request, rng):
        return Reply("ok", usage=Usage(output=tokens))

    model = ScriptedModel(reply, most_cost=1, price=Price(1, 1), concurrency=8)
    _, spending = run(None, model, asks(100), Terms(approve=True, max_cost=5.5))
    assert (spending.calls, spending.cap) == (calls, "max-cost")
    assert spending.cost <= 5.5


def test_a_call_of_unknown_cost_is_charged_the_most():
    model = ScriptedModel(numbers, most_cost=1, price=Price(1, 1))
    _, spending = run(None, model, asks(10), Terms(approve=True, max_cost=3))
    assert (spending.calls, spending.cost) == (3, None)


def test_a_cap_on_cost_that_could_not_hold_is_refused():
    model = ScriptedModel(numbers)
    with pytest.raises(InputError, match="price"):
        run(None, model, asks(1), Terms(approve=True, max_cost=1))
    assert not model.requests


def test_calls_run_at_once_up_to_the_limit():
    three = threading.Barrier(3, timeout=30)
    running, peaks = [], []

    def meet(request, rng):
        running.append(request)
        peaks.append(len(running))
        if request.ask != "ask 0":
            three.wait()
        running.remove(request)
        return "ok"

    run(None, ScriptedModel(meet, concurrency=3), asks(10))
    assert (peaks[0], max(peaks)) == (1, 3)


@pytest.mark.parametrize("fault", ["fatal", "call", "passing"])
@pytest.mark.parametrize("good", [0, 20])
def test_a_model_that_stops_answering_ends_the_run_within_ten_calls(tmp_path, fault, good):
    left = iter(range(good))

    def script(request, rng):
        return NoReply("logged out", fault, 0) if next(left, None) is None else "ok"

    model = ScriptedModel(script, concurrency=4)
    with pytest.raises(MeasurementError, match="logged out"):
        run(tmp_path, model, asks(200))
    assert len(model.requests) - good <= 10
    assert run(tmp_path, ScriptedModel(numbers), asks(200), Terms(max_calls=0))[1].stored == good


def test_a_short_run_without_any_reply_is_no_measurement():
    with pytest.raises(MeasurementError, match="broken"):
        run(None, ScriptedModel(lambda request, rng: NoReply("broken")), asks(2))


def test_requests_that_always_fail_do_not_stop_a_model_that_works(tmp_path):
    def script(request, rng):
        return "ok" if request.ask == "ask 0" else NoReply("too long")

    for _ in range(2):
        answers, spending = run(tmp_path, ScriptedModel(script), asks(20))
        assert [type(answer) for answer in answers] == [Reply] + [NoReply] * 19
        assert spending.failed == 19


def test_a_retry_waits_as_long_as_the_server_asks():
    times = []

    def script(request, rng):
        times.append(time.monotonic())
        return NoReply("slow down", "passing", 0.8) if len(times) == 1 else "ok"

    answers, spending = run(None, ScriptedModel(script, concurrency=4), asks(3))
    assert [answer.text for answer in answers] == ["ok"] * 3
    assert (spending.calls, spending.failed) == (4, 0)
    assert times[1] - times[0] >= 0.8


def test_a_wait_of_hours_ends_the_run():
    with pytest.raises(MeasurementError, match="7,200 s"):
        run(None, ScriptedModel(lambda request, rng: NoReply("limit", "passing", 7200)), asks(3))


def test_replies_of_a_batch_are_kept_when_it_is_interrupted(tmp_path):
    def script(request, rng):
        if request.ask == "ask 3":
            raise KeyboardInterrupt
        return "ok"

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, ScriptedModel(script, batch=10), asks(10))
    assert run(tmp_path, ScriptedModel(numbers), asks(10))[1].stored == 3


def test_two_models_share_the_caps():
    models = [ScriptedModel(numbers, name=name, batch=4) for name in ("a:", "b:")]
    calls = [Call(model, request) for request in asks(6) for model in models]
    with open_scheduler(None, models, plan_for(*models), Terms(approve=True, max_calls=8)) as scheduler:
        scheduler.ask(calls, "test")
    assert [len(model.requests) for model in models] == [4, 4]
