"""Whether a model still answers, and how hard it may be pressed."""

import time
from dataclasses import replace

from rulerent.core.errors import MeasurementError
from rulerent.core.reply import NoReply
from rulerent.core.request import Request
from rulerent.models.model import Model

_PATIENCE = 5
"""Failures in a row, after which the model is in doubt."""
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 300


class Health:
    """Calls go one at a time until one succeeds, and again after any failure."""

    def __init__(self, model: Model) -> None:
        self._card = model.card
        self._is_well = False
        self._failures = 0
        self._last: NoReply | None = None
        self.running = 0
        self.resumes_at = 0.0
        self.answered: Request | None = None
        """A request that it has answered, in this run or an earlier one."""

    @property
    def has_room(self) -> bool:
        return self.running < (self._card.concurrency if self._is_well else 1)

    @property
    def is_doubted(self) -> bool:
        return self._failures >= _PATIENCE

    def control(self) -> Request:
        """Tells a model that is down from requests that it cannot answer."""
        if self.answered is None or self._failures > _PATIENCE:
            raise self._given_up()
        return replace(self.answered, draw="control")

    def require_answer(self) -> None:
        """A run may end before it has failed often enough to give up."""
        if self._last and self.answered is None:
            raise self._given_up()

    def succeeded(self, request: Request) -> None:
        self._is_well, self._failures, self.answered = True, 0, request

    def failed(self, failure: NoReply, *, alone: bool) -> None:
        """Calls that were in flight together fail together, and count as one."""
        self._is_well, self._last = False, failure
        self._failures = self._failures + 1 if alone else max(self._failures, 1)
        if failure.fault == "fatal" or (failure.retry_after or 0) > _LONGEST_WAIT:
            raise self._given_up()
        if failure.fault == "passing":
            wait = (
                _FIRST_WAIT * 2 ** (self._failures - 1)
                if failure.retry_after is None
                else failure.retry_after
            )
            self.resumes_at = max(self.resumes_at, time.monotonic() + wait)

    def _given_up(self) -> MeasurementError:
        assert self._last
        wait = f" It asks for a wait of {self._last.retry_after:,.0f} s." if self._last.retry_after else ""
        return MeasurementError(
            f"{self._card.name} does not answer: {self._last.detail.rstrip('.')}.{wait} No result is given. "
            "The replies so far are stored, and the same command goes on from them.",
            slug="model-error",
        )
