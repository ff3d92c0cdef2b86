"""Where requests go, and which key goes with them."""

import base64
import os
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from rulerent.core.errors import InputError, MeasurementError
from rulerent.models.hosts import is_loopback_host

# Narrower than the standard, so that no other parser can find another host in a URL that passes.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<login>[\w.~%!$&'()*+,;=:-]+)@)?"
    r"(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[\w.~%!$&'()*+,;=:@/-]*)?(?:\?(?P<query>[\w.~%!$&'()*+,;=:@/-]*))?",
    re.ASCII | re.IGNORECASE,
)
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|code|sig", re.IGNORECASE)
_LONGEST_PLAIN_STEP = 19


@dataclass(frozen=True)
class Provider:
    id: str
    host: str
    path: str
    url_variable: str
    key_variables: tuple[str, ...]
    """The first that is set counts."""


class Endpoint:
    def __init__(self, provider: Provider, base_url: str | None) -> None:
        self._provider = provider
        users_own = None if base_url else os.environ.get(provider.url_variable, "").strip()
        self._source = provider.url_variable if users_own else "`base_url`"
        parts = self._parsed(base_url or users_own or f"https://{provider.host}{provider.path}")
        self._scheme, self._login = parts["scheme"].lower(), parts["login"] or ""
        self._path = (parts["path"] or "").rstrip("/")
        self.host = parts["host"].lower()
        self.place = self.host + (f":{parts['port']}" if parts["port"] else "")
        """All of the URL that is ever shown: the rest may hold a key."""
        self.query = dict(parse_qsl(parts["query"] or ""))
        self.is_loopback = is_loopback_host(self.host)
        self.is_providers = self._scheme == "https" and self.place.removesuffix(":443") == provider.host
        self.is_foreign = not (users_own or self.is_loopback or self.is_providers)
        self.key_variable = next((name for name in provider.key_variables if _value(name)), None)

    @property
    def url(self) -> str:
        """Put together from the parts that were judged."""
        return f"{self._scheme}://{self._login + '@' if self._login else ''}{self.place}{self._path}"

    @property
    def identity(self) -> list[str]:
        """A local server comes back on another port, and a key is replaced, with the same model behind."""
        query = [f"{name}={value}" for name, value in self.query.items() if not _SECRET_NAME.search(name)]
        return ["loopback" if self.is_loopback else self.place, self._path, *query]

    @property
    def route(self) -> str:
        where = f"the API at {self.place}" if self.is_providers else f"the server at {self.place}"
        source = f" (from {self._source})" if self._source == self._provider.url_variable else ""
        clear = ", unencrypted" if self._scheme == "http" and not self.is_loopback else ""
        variable = self.key_variable or (None if self.is_loopback else self._provider.key_variables[0])
        return f"{where}{source}{clear}, with {f'the key in {variable}' if variable else 'no key'}"

    @property
    def secrets(self) -> list[str]:
        """What in the URL may be a key."""
        user, _, password = map(unquote, self._login.partition(":"))
        basic = base64.b64encode(f"{user}:{password}".encode()).decode()
        return [
            *([self._login, password or user, basic] if self._login else []),
            *(value for name, value in self.query.items() if _SECRET_NAME.search(name)),
            *(step for step in self._path.split("/") if len(step) > _LONGEST_PLAIN_STEP),
        ]

    def key(self) -> str:
        """Never empty, or an SDK would look for credentials that the plan did not name."""
        if self.key_variable is None:
            if self.is_loopback:
                return "none"
            remedy = "Set it." if self.is_providers else "Set it, to any word if that server needs no key."
            message = (
                f"{self._provider.key_variables[0]} is not set, so {self.place} was not called. {remedy}"
            )
            raise MeasurementError(message, slug="no-key")
        key = _value(self.key_variable)
        if not (key.isascii() and key.isprintable()):
            message = (
                f"{self.key_variable} holds a character that no key has, so it was not sent. Set it anew."
            )
            raise MeasurementError(message, slug="no-key")
        return key

    def _parsed(self, url: str) -> re.Match[str]:
        parts = _URL.fullmatch(url)
        if parts is None or not 0 < int(parts["port"] or 1) < 2**16:
            raise InputError(
                f"{self._source} is not a plain URL, so it is not clear which host would get the key. "
                f"Write it as in http://127.0.0.1:8080{self._provider.path}.",
                slug="bad-config",
            )
        return parts


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()
