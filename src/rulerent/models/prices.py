"""What a provider charges."""

from rulerent.core.plan import Price


def most_of(price: Price, sent: int, written: int) -> float:
    """With each input token at the dearest rate: writing to the cache costs more than not using it."""
    dearest = max(price.input, price.cache_read or 0, price.cache_write or 0)
    return (sent * dearest + written * price.output) / 1e6
