"""The figures of a plan."""

from collections.abc import Iterable
from functools import lru_cache

from rulerent.core.plan import Estimate
from rulerent.core.reply import Usage
from rulerent.experiments.calls.call import Call
from rulerent.models.messages import pile_text
from rulerent.models.prices import most_of
from rulerent.tokens.estimate import estimate

USUAL_ANSWER = 150
"""Tokens. An assumption, for the expected figures alone."""
_TURNS = {False: 4, True: 20}
"""Assumed for a task, in which the agent sends its context again at each turn: expected, and largest."""

_tokens = lru_cache(maxsize=64)(estimate)


def estimate_calls(typical: Iterable[tuple[Call, float]], *, largest: bool = False) -> Estimate:
    """Each call stands for so many like it.

    `largest` takes the top of each band, full-length replies, and the dearest rate for what is sent.
    """
    calls = sent = written = 0.0
    costs: list[float | None] = []
    for call, times in typical:
        usage, price = _usage(call, largest=largest), call.model.card.price
        calls, sent, written = calls + times, sent + times * usage.input, written + times * usage.output
        if price is None:
            costs.append(None)
        else:
            costs.append(times * (most_of(price, usage.input, usage.output) if largest else price.of(usage)))
    cost = None if None in costs else sum(filter(None, costs), 0.0)
    return Estimate(round(calls), round(sent), round(written), cost)


def _usage(call: Call, *, largest: bool) -> Usage:
    card, request = call.model.card, call.request
    texts = [_tokens(text, card.family) for text in (pile_text(request.pile), request.system, request.ask)]
    turns = _TURNS[largest] if request.task else 1
    overhead = card.task_overhead if request.task else card.overhead
    answer = card.max_tokens if largest else min(card.max_tokens, USUAL_ANSWER)
    return Usage(
        input=turns * (overhead + sum(each.high if largest else each.mid for each in texts)),
        output=turns * request.answers * answer,
    )
