"""What a failed call means for the run. The details are masked by the caller."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from rulerent.core.reply import Fault, NoReply
from rulerent.models.statuses import fault_of

_MAY_HAVE_RUN = frozenset((200, 408, 502, 504, 524))
"""A gateway that gives up on the model does not stop it."""
_MEETS_EVERY_CALL = re.compile(
    r"insufficient_quota|billing_(?:error|hard_limit|not_active)|credit balance|spend[_ ]limit"
    r"|specified (?:\w+ )?API usage limits|authentication_error|invalid_api_key|model_not_found"
    r"|unsupported_(?:parameter|value)",
    re.IGNORECASE,
)
_LONGEST_READ = 20_000
_PAGE = re.compile(r"\s*<(?:!doctype html|html|head)\b", re.IGNORECASE)
_TITLE = re.compile(r"<title>([^<]{1,100})</title>", re.IGNORECASE)


def refusal(status: int, headers: Mapping[str, str], content: bytes) -> NoReply:
    """From a response that is an error, whatever its status."""
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return NoReply(f"HTTP {status}: a redirect, which the key does not follow; correct the URL", "fatal")
    text = content[:_LONGEST_READ].decode(errors="replace")
    message = page_in(text) or _message(text)
    wait = retry_after(headers)
    fault = _fault(status, text, wait)
    return NoReply(
        f"HTTP {status}: {message}" if message.strip() else f"HTTP {status}",
        fault,
        wait if fault == "passing" else None,
        None if status in _MAY_HAVE_RUN else 0.0,
    )


def lost(error: BaseException, place: str, timeout: float) -> NoReply:
    """From a call that got no whole response. The SDKs' HTTP library differs by release; its names do not."""
    cause = error.__cause__ or error
    name = type(cause).__name__
    if name in ("ConnectError", "ConnectTimeout", "ProxyError"):
        fault: Fault = "fatal" if "SSL" in str(cause) and "EOF" not in str(cause) else "passing"
        return NoReply(f"{place} cannot be reached ({cause})", fault)
    if name.endswith("Timeout"):
        return NoReply(
            f"{place} was silent for {timeout:g} s; `timeout` sets that limit", "passing", cost=None
        )
    return NoReply(f"the connection to {place} broke ({cause})", "passing", cost=None)


def page_in(text: str) -> str | None:
    """A proxy, or a network that wants a login, answers with a web page."""
    if not _PAGE.match(text):
        return None
    title = _TITLE.search(text[:_LONGEST_READ])
    named = f", titled {title[1].strip()!r}" if title else ""
    return f"it is a web page{named}; check the URL, and whether the network wants a login"


def garbled(why: str) -> NoReply:
    return NoReply(f"what came back is not a whole reply ({why})", "passing", cost=None)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Milliseconds, seconds or a date. `headers` answers to lower-case names."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) * unit) < math.inf:
                return seconds
    if (until := _moment(headers.get("retry-after", ""))) is None:
        return None
    # By the server's clock, since ours may be wrong.
    return max(until - (_moment(headers.get("date", "")) or time.time()), 0)


def _fault(status: int, text: str, wait: float | None) -> Fault:
    return "fatal" if wait is None and _MEETS_EVERY_CALL.search(text) else fault_of(status)


def _message(text: str) -> str:
    found: Any = text
    with suppress(ValueError, RecursionError):
        found = json.loads(text)
    for key in ("error", "detail", "message"):
        found = found.get(key) or found if isinstance(found, dict) else found
    return found if isinstance(found, str) else text


def _moment(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
