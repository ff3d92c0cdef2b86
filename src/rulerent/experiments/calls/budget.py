"""The caps, and what has been spent against them."""

from rulerent.core.errors import InputError
from rulerent.core.plan import Spending
from rulerent.core.reply import Answer, Reply, Usage
from rulerent.experiments.calls.call import Call
from rulerent.experiments.calls.terms import Terms


class Budget:
    """A call is charged the most that it can cost when it starts, and its real cost when it ends."""

    def __init__(self, terms: Terms) -> None:
        self._max_calls, self._max_cost = terms.max_calls, terms.max_cost
        self._calls, self._charged = 0, 0.0
        self._cost: float | None = 0.0
        self._usage = Usage()
        self._names: dict[str, None] = {}
        self.stored = self.failed = 0
        self.cap: str | None = None

    def barred_by(self, call: Call) -> str | None:
        if self._max_calls is not None and self._calls >= self._max_calls:
            return "max-calls"
        if self._max_cost is not None and self._charged + self._most(call) > self._max_cost + 1e-9:
            return "max-cost"
        return None

    def reserve(self, call: Call) -> None:
        self._calls += 1
        self._charged += self._most(call)

    def settle(self, call: Call, answer: Answer) -> None:
        cost, price = answer.cost, call.model.card.price
        if isinstance(answer, Reply):
            self.heard(answer)
            if answer.usage:
                self._usage += answer.usage
                cost = price.of(answer.usage) if cost is None and price else cost
        if cost is None and call.model.most_cost(call.request) == 0:
            cost = 0
        if cost is not None:
            self._charged += cost - self._most(call)
        self._cost = None if cost is None or self._cost is None else self._cost + cost

    def heard(self, reply: Reply) -> None:
        if reply.model:
            self._names[reply.model] = None

    @property
    def spending(self) -> Spending:
        names = tuple(sorted(self._names))
        return Spending(self._calls, self.stored, self.failed, self._usage, self._cost, self.cap, names)

    def _most(self, call: Call) -> float:
        if self._max_cost is None:
            return 0
        most = call.model.most_cost(call.request)
        if most is None:
            raise InputError(
                f"The most that a call to {call.model.card.name} can cost is not known, so --max-cost could "
                "not hold. Give its `price` in the config, or use --max-calls.",
                slug="no-price",
            )
        return most
