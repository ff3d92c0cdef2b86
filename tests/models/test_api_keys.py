"""Who gets the key. No test here connects to anything but its own servers."""

import logging
import socket

import pytest
from api_models import KEY, KINDS, REQUEST, ask, exchange, model_of
from scripted import plan_for
from servers import Raw, Server, failure

from rulerent.core.errors import InputError, MeasurementError
from rulerent.experiments.calls import Call, Terms, open_scheduler

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve, others = socket.getaddrinfo, []

    def guarded(host, *rest, **keys):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror
        return resolve(host, *rest, **keys)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert others == []


@pytest.fixture
def key(kind, monkeypatch):
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)


@pytest.mark.parametrize(
    ("url", "foreign"),
    [
        (None, None),
        ("https://api.{own}.com/v1", None),
        ("HTTPS://API.{own}.COM:443/", None),
        ("http://127.0.0.1:8080/v1", None),
        ("http://LocalHost:8080", None),
        ("http://[::1]:8080", None),
        ("http://api.{own}.com/v1", "api.{own}.com"),
        ("https://api.{own}.com:8443/v1", "api.{own}.com"),
        ("https://api.{other}.com/v1", "api.{other}.com"),
        ("https://api.{own}.com.Evil.test/v1", "api.{own}.com.evil.test"),
        ("https://api.{own}.com@evil.test/v1", "evil.test"),
        ("http://127.0.0.1:80@evil.test", "evil.test"),
        ("http://127.0.0.1.evil.test", "127.0.0.1.evil.test"),
        ("http://localhost.evil.test", "localhost.evil.test"),
        ("https://evil.test/@127.0.0.1", "evil.test"),
        ("https://evil.test?@127.0.0.1", "evil.test"),
    ],
)
def test_the_card_names_the_host_that_the_sdk_would_call(kind, key, url, foreign):
    names = {"own": kind, "other": next(each for each in KINDS if each != kind)}
    model = model_of(kind, base_url=url and url.format(**names))
    assert model.card.foreign_host == (foreign and foreign.format(**names))
    model.start()
    host = model._connection._client.base_url.host
    model.close()
    assert host == model.endpoint.host.strip("[]")
    assert host in model.card.route
    assert f"{kind.upper()}_API_KEY" in model.card.route


@pytest.mark.parametrize(
    "url",
    [
        "http://evil.test\\@127.0.0.1",
        "http://evil.test#@127.0.0.1",
        "http://a@evil.test@127.0.0.1",
        "http://127.0.0.1\t.evil.test",
        "http://127.0.0.1%2eevil.test",
        "http://127.0.0.1\u3002evil.test",
        "http://localho\u017ft",
        "http://127.0.0.1:99999",
        "http://127.0.0.1\n",
        "127.0.0.1:8080",
        "file:///v1",
    ],
)
def test_a_url_that_parsers_could_read_differently_is_refused(kind, url):
    with pytest.raises(InputError, match="not a plain URL"):
        model_of(kind, base_url=url)


def test_a_yes_to_the_plan_is_no_consent_to_a_foreign_host(kind, key):
    model = model_of(kind, base_url="https://models.test/v1")
    with (
        pytest.raises(InputError, match=r"--allow-host models\.test"),
        open_scheduler(None, [model], plan_for(model), Terms(approve=True)) as scheduler,
    ):
        scheduler.ask([Call(model, REQUEST)], "test")


def test_the_users_own_base_url_is_named_and_vouches_for_no_other(kind, monkeypatch):
    variable = f"{kind.upper()}_BASE_URL"
    monkeypatch.setenv(variable, "http://gateway.test/v1")
    card = model_of(kind).card
    assert card.foreign_host is None
    assert f"gateway.test (from {variable}), unencrypted" in card.route
    assert model_of(kind, base_url="https://other.test").card.foreign_host == "other.test"


@pytest.mark.parametrize("name", ["base_url", "api_base", "extra_headers", "model", "n", "service_tier"])
def test_options_cannot_change_the_route_or_the_price(kind, name):
    with pytest.raises(InputError, match=name):
        model_of(kind, options={name: "x"})


@pytest.mark.parametrize("value", ["", " ", "two\nlines", "cl\u00e9"])
def test_without_a_usable_key_nothing_starts(kind, monkeypatch, value):
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", value)
    with pytest.raises(MeasurementError, match=f"{kind.upper()}_API_KEY"):
        model_of(kind).start()


def test_a_server_gets_its_own_kinds_key_alone(kind, monkeypatch):
    for each in KINDS:
        monkeypatch.setenv(f"{each.upper()}_API_KEY", f"dummy-for-{each}\n")
    headers = str(exchange(kind)[1].headers)
    assert [each for each in KINDS if f"dummy-for-{each}" in headers] == [kind]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(kind, key, status):
    with Server() as other:
        answer, _ = exchange(kind, Raw(status, headers={"Location": other.url(kind)}))
    assert (answer.fault, other.requests) == ("fatal", [])


def test_a_call_to_this_machine_passes_no_proxy(kind, key, monkeypatch):
    with Server() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.origin)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert exchange(kind)[0].text == "ok"
    assert proxy.requests == []


@pytest.mark.parametrize(
    "url", ["http://{place}", "http://me:{key}@{place}", "http://{place}/{key}/v1?key={key}"]
)
@pytest.mark.parametrize("wrap", [str, lambda echo: failure(401, echo), lambda echo: Raw(500, echo)])
def test_an_echoed_key_is_masked(kind, monkeypatch, caplog, url, wrap):
    if "{key}" not in url:
        monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)

    def echo(request):
        return wrap(
            f"{request.path} {request.headers.get('authorization')} {request.headers.get('x-api-key')}"
        )

    with Server(echo) as server:
        model = model_of(kind, base_url=url.format(key=KEY, place=server.origin.removeprefix("http://")))
        answer = ask(model)
    assert "[key]" in str(answer)
    assert KEY[:12] not in f"{answer} {model.card} {model.fingerprint(REQUEST)} {caplog.text}"


def test_no_key_reaches_the_store(kind, key, tmp_path):
    with Server(lambda _: f"Your key is {KEY}.") as server:
        model = model_of(kind, base_url=server.url(kind))
        with open_scheduler(tmp_path, [model], plan_for(model), Terms(approve=True)) as scheduler:
            scheduler.ask([Call(model, REQUEST)], "test")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Your key is [key]." in stored
    assert KEY[:12].encode() not in stored
