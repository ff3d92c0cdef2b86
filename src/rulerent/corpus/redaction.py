"""Text from a log, with its secrets turned into placeholders."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rulerent.corpus.placeholders import AT_SIGN
from rulerent.corpus.shapes import NEUTRAL, Found, by_context, by_randomness, by_shape, is_secret_name

_OPENS_A_TOKEN = re.compile(r"@(?=[\w.-]++@)")
_MOST_REPEATED = 20


def redact(text: str) -> str:
    """For a person to read."""
    return "".join(_pieces(text))


def redact_input(value: Any) -> Any:
    """For a corpus: an `@` that would open a placeholder is written as one."""
    return _redact(value, "", _escaped)


def holds_secret(value: Any) -> bool:
    return bool(_redact(value, "", redact) != value)


def _redact(value: Any, name: str, hide: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {hide(key): _redact(item, key, hide) for key, item in value.items()}
    if isinstance(value, list):
        # In a list of arguments, a flag names the word after it.
        flags = [item if isinstance(item, str) and item.startswith("-") else name for item in ("", *value)]
        return [_redact(item, flag, hide) for item, flag in zip(value, flags, strict=False)]
    if value and value is not True and is_secret_name(name):
        known = next(by_shape(value), None) if isinstance(value, str) else None
        return f"@{known.placeholder if known else NEUTRAL}@"
    return hide(value) if isinstance(value, str) else value


def _escaped(text: str) -> str:
    *pieces, last = _pieces(text)
    # The `@` of the token that follows could close one.
    pieces[0::2] = (_OPENS_A_TOKEN.sub(AT_SIGN, f"{piece}@")[:-1] for piece in pieces[0::2])
    return "".join(pieces) + _OPENS_A_TOKEN.sub(AT_SIGN, last)


def _pieces(text: str) -> Iterator[str]:
    """What is kept and what replaces a secret, in turn. It starts and ends with what is kept."""
    done = 0
    for secret in secrets_in(text):
        yield text[done : secret.start]
        yield f"@{secret.placeholder}@"
        done = secret.end
    yield text[done:]


def secrets_in(text: str) -> list[Found]:
    """Finds that overlap are one secret, named after the known shape in it."""
    named = list(by_context(text))
    found = [*by_shape(text), *named, *_repeats(text, named), *by_randomness(text)]
    merged: list[Found] = []
    for secret in sorted(found, key=lambda each: each.start):
        if merged and secret.start < merged[-1].end:
            start, end, placeholder = merged.pop()
            secret = Found(
                start, max(end, secret.end), secret.placeholder if placeholder == NEUTRAL else placeholder
            )
        merged.append(secret)
    return merged


def _repeats(text: str, named: list[Found]) -> Iterator[Found]:
    """A password that is named once is often used again without its name."""
    values = dict.fromkeys(text[start:end] for start, end, _ in named if end - start >= 6)
    # A short word after `token:` is as likely to be a type or a variable.
    telling = [value for value in values if len(value) >= 12 or not value.isalpha()]
    for value in telling[:_MOST_REPEATED]:
        start = text.find(value)
        while start >= 0:
            yield Found(start, start + len(value), NEUTRAL)
            start = text.find(value, start + len(value))
