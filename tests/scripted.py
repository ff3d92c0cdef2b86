"""A model that plays a script in this process, for planting a known truth."""

import random
import threading

from rulerent.core.plan import Estimate, ModelCard, Plan
from rulerent.core.reply import Reply
from rulerent.models.messages import pile_text


class ScriptedModel:
    """`script(request, rng)` returns a text, a Reply or a NoReply. `card` overrides fields of its card."""

    def __init__(self, script, *, most_cost=None, **card):
        self.card = ModelCard(**{"name": "scripted:", "route": "this process", "max_tokens": 100} | card)
        self.requests = []
        self.started = 0
        self._script, self._most_cost, self._lock = script, most_cost, threading.Lock()

    def fingerprint(self, request):
        return self.card.name

    def most_cost(self, request):
        return self._most_cost

    def start(self):
        self.started += 1

    def answer(self, requests, deliver):
        for index, request in enumerate(requests):
            with self._lock:
                self.requests.append(request)
            answer = self._script(request, random.Random(request.seed))
            deliver(index, Reply(answer) if isinstance(answer, str) else answer)

    def close(self):
        pass


def seen(request):
    """The pile, as the model reads it."""
    return pile_text(request.pile)


def plan_for(*models):
    nothing = Estimate(0, 0, 0, None)
    return lambda: Plan("a test", tuple(model.card for model in models), nothing, nothing)
