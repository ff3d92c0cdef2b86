"""What the user lets a run spend."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from rulerent.core.errors import InputError
from rulerent.core.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Terms:
    approve: bool | Callable[[Plan], bool] = False
    """Whether the plan is accepted. It is asked once, before the first call that is not in the store."""
    hosts: Collection[str] | Callable[[str], bool] = ()
    """The hosts that a project's own `base_url` may send keys to. A yes to the plan does not cover them."""
    max_calls: int | None = None
    max_cost: float | None = None
    """In dollars. Both caps hold for this run's own calls, retries and those in flight included."""

    def obtain(self, plan: Plan) -> None:
        if not (self.approve(plan) if callable(self.approve) else self.approve):
            raise InputError(
                "The plan was not accepted, so no model was called. Give --yes to accept it unasked.",
                slug="not-approved",
            )
        for host in dict.fromkeys(card.foreign_host for card in plan.models if card.foreign_host):
            if not self._allows(host):
                raise InputError(
                    f"`base_url` in this project's files would send your key and the pile to {host}, which "
                    f"is neither this machine nor the provider. If you trust it, give --allow-host {host}.",
                    slug="foreign-host",
                )

    def _allows(self, host: str) -> bool:
        return self.hosts(host) if callable(self.hosts) else host in map(str.lower, self.hosts)
