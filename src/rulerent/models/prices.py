"""What a provider charges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from rulerent.core.plan import Price

_RATES = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")
_RELEASE = re.compile(r"(?:-0)?(?:-latest|-\d{8}|-\d{4}-\d\d-\d\d)?$")


@dataclass(frozen=True)
class Tariff:
    price: Price
    source: str
    """Where it comes from, as a noun phrase."""
    tiers: tuple[tuple[int, Price], ...] = ()
    """In rising order. A call that sends more tokens than the number pays that price for all of its own."""

    def at(self, sent: int) -> Price:
        return self._reached(sent)[-1]

    def most(self, sent: int, written: int) -> float:
        return max(most_of(price, sent, written) for price in self._reached(sent))

    def _reached(self, sent: int) -> list[Price]:
        return [self.price, *(price for start, price in self.tiers if sent > start)]


def most_of(price: Price, sent: int, written: int) -> float:
    """With each input token at the dearest rate: writing to the cache costs more than not using it."""
    dearest = max(price.input, price.cache_read or 0, price.cache_write or 0)
    return (sent * dearest + written * price.output) / 1e6


def listed_tariff(provider: str, name: str) -> Tariff | None:
    """From the list that comes with genai-prices. Nothing is fetched."""
    from genai_prices import __version__
    from genai_prices.data import providers

    model = next(each for each in providers if each.id == provider).find_model(name)
    if model is None or not _is_sure(model, name.lower()):
        return None
    prices = model.get_prices(datetime.now(UTC))
    rates = [getattr(prices, key, None) for key in _RATES]
    if None in rates[:2]:
        return None
    starts = sorted({tier.start for rate in rates for tier in getattr(rate, "tiers", ())})
    tiers = tuple((start, _price(rates, start + 1)) for start in starts)
    return Tariff(_price(rates, 0), f"the list price in genai-prices {__version__}", tiers)


def _is_sure(model: Any, name: str) -> bool:
    """The list also matches by a name's start, which would give a new model the price of an old one."""
    return name in _exact_names(model.match) or _RELEASE.sub("", name) == _RELEASE.sub("", model.id)


def _exact_names(clause: Any) -> Iterator[str]:
    if hasattr(clause, "equals"):
        yield clause.equals
    for part in getattr(clause, "or_", ()):
        yield from _exact_names(part)


def _price(rates: list[Any], sent: int) -> Price:
    plain, output, read, write = (_rate(rate, sent) for rate in rates)
    return Price(plain or 0, output or 0, read, write)


def _rate(rate: Any, sent: int) -> float | None:
    if not hasattr(rate, "tiers"):
        return None if rate is None else float(rate)
    return float([rate.base, *(tier.price for tier in rate.tiers if sent > tier.start)][-1])
