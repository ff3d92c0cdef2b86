"""Which hosts are this machine."""

import ipaddress
from contextlib import suppress


def is_loopback_host(host: str) -> bool:
    """By its text alone: what a name resolves to is for its owner to choose."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"
