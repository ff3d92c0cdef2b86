"""What may be said of the URL of an agent's server. The rest of it may hold a key."""

from contextlib import suppress
from urllib.parse import urlsplit

from rulerent.models.hosts import is_loopback_host

UNCLEAR = "an-unclear-host"


def place_of(url: str) -> str:
    """Its host and port."""
    with suppress(ValueError):
        # Parsers differ on where a backslash ends the host.
        if "\\" not in url and (place := urlsplit(url if "//" in url else f"//{url}").netloc):
            return place.rpartition("@")[2].lower()
    return UNCLEAR


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return is_loopback_host(urlsplit(f"//{place_of(url)}").hostname or "")
    return False


def identity_of(url: str | None) -> str | None:
    """A local server comes back on another port, with the same model behind."""
    return url and ("loopback" if is_loopback(url) else place_of(url))
