"""A request for one model, and the key of its reply in the store."""

from dataclasses import astuple
from functools import lru_cache
from typing import NamedTuple

from rulerent.core.digest import digest
from rulerent.core.request import Request, Variant
from rulerent.models.model import Model

KEY_VERSION = 1


class Call(NamedTuple):
    model: Model
    request: Request

    @property
    def key(self) -> str:
        """Predicates are no part of it, so a changed one meets the same replies."""
        request = self.request
        return digest(
            KEY_VERSION,
            self.model.fingerprint(request),
            pile_digest(request.pile),
            request.ask,
            request.draw,
            request.system,
            request.answers,
            astuple(request.task) if request.task else None,
        )


@lru_cache(maxsize=256)
def pile_digest(pile: Variant) -> str:
    return digest(*((file.path, file.source, file.text) for file in pile))
