"""Masks keys in the logs of the SDKs and their HTTP library, which write out whole URLs and headers."""

import logging
from collections.abc import Sequence

from rulerent.models.secrets import masked

_LIBRARIES = ("anthropic", "openai", "httpx", "httpcore")


class LogMask(logging.Filter):
    def __init__(self, secrets: Sequence[str]) -> None:
        """A filter holds for one logger, not for those below it, so make this once the client exists."""
        super().__init__()
        self._secrets = secrets
        names = [name for name in list(logging.root.manager.loggerDict) if name.startswith(_LIBRARIES)]
        self._loggers = list(map(logging.getLogger, names))
        for logger in self._loggers:
            logger.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args, record.exc_info = masked(record.getMessage(), self._secrets), (), None
        return True

    def remove(self) -> None:
        for logger in self._loggers:
            logger.removeFilter(self)
