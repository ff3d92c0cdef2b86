from dataclasses import replace

import genai_prices
import pytest
from api_models import KINDS, REQUEST, exchange, model_of
from genai_prices.data import providers
from scripted import plan_for
from servers import Says, Server

from rulerent.core.plan import Price
from rulerent.core.reply import Usage
from rulerent.experiments.calls import Call, Terms, open_scheduler
from rulerent.models.prices import listed_tariff
from rulerent.project.model_config import PriceConfig

NAMES = {"openai": "gpt-4o-mini", "anthropic": "claude-sonnet-4-5"}


@pytest.mark.parametrize("kind", KINDS)
def test_the_list_price_holds_only_at_the_providers_own_host(kind):
    assert model_of(kind, NAMES[kind]).card.price.input > 0
    for url in ("http://127.0.0.1:1", "https://gateway.test"):
        model = model_of(kind, NAMES[kind], base_url=url)
        assert (model.card.price, model.most_cost(REQUEST)) == (None, None)


def test_the_configs_price_comes_first():
    assert model_of("openai", "gpt-4o-mini", price=PriceConfig(7, 9)).card.price == Price(7, 9)
    assert model_of("anthropic", "claude-sonnet-4-5", price=PriceConfig(8, 9)).card.price.cache_write == 10


def test_a_name_that_only_starts_like_a_listed_one_has_no_price():
    assert listed_tariff("anthropic", "claude-sonnet-4-5-20250929") == listed_tariff(
        "anthropic", NAMES["anthropic"]
    )
    assert listed_tariff("anthropic", "claude-sonnet-4-20250514")
    assert listed_tariff("anthropic", "claude-sonnet-4-5-ultra") is None
    assert listed_tariff("openai", "no-such-model") is None


@pytest.mark.parametrize("kind", KINDS)
def test_each_listed_cost_is_the_librarys_own_and_within_the_bound(kind):
    models = next(provider for provider in providers if provider.id == kind).models
    tariffs = {model.id: tariff for model in models if (tariff := listed_tariff(kind, model.id))}
    assert any(tariff.tiers for tariff in tariffs.values())
    for name, tariff in tariffs.items():
        for usage in (Usage(100, 2000, 3000, 50), Usage(0, 0, 200_000, 50), Usage(9, 0, 900_000, 50)):
            theirs = genai_prices.Usage(
                input_tokens=usage.sent,
                cache_read_tokens=usage.cache_read,
                cache_write_tokens=usage.cache_write,
                output_tokens=usage.output,
            )
            cost = float(genai_prices.calc_price(theirs, name, provider_id=kind).total_price)
            assert tariff.at(usage.sent).of(usage) == pytest.approx(cost), name
            assert cost <= tariff.most(usage.sent, usage.output) + 1e-9, name


def test_the_bound_holds_for_a_token_a_byte_all_written_to_the_cache():
    request, keys = (
        replace(REQUEST, ask="\u9f98" * 5000, answers=2),
        {"price": PriceConfig(3, 15), "max_tokens": 50},
    )
    usage = {"input_tokens": 0, "cache_creation_input_tokens": 15_200, "output_tokens": 100}
    answer, _ = exchange("anthropic", Says("x", usage=usage), request, **keys)
    assert answer.cost == pytest.approx((15_200 * 3.75 + 100 * 15) / 1e6)
    assert answer.cost <= model_of("anthropic", **keys).most_cost(request)


@pytest.mark.parametrize("kind", KINDS)
def test_max_cost_holds_with_calls_in_flight(kind):
    with Server(lambda request: "word " * request.body["max_tokens"]) as server:
        model = model_of(kind, base_url=server.url(kind), price=PriceConfig(0, 1000), max_tokens=100)
        with open_scheduler(None, [model], plan_for(model), Terms(approve=True, max_cost=0.75)) as scheduler:
            scheduler.ask([Call(model, REQUEST)] * 30, "test")
    assert (len(server.requests), scheduler.spending.cost) == (7, pytest.approx(0.7))
