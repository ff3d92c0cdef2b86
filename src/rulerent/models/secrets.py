"""Keeps keys out of all that is shown or stored."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from rulerent.corpus.redaction import redact

MASK = "[key]"
_KEY_NAME = re.compile(r"(?:API_?KEY|AUTH_TOKEN)$", re.IGNORECASE)
_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_KEY = 8
_PIECE = 20
"""So long a piece of a secret is masked too, since a server may echo a key cut short."""
_LONGEST_DETAIL = 300


def masked(text: str, also: Iterable[str] = ()) -> str:
    """Without the keys that the environment holds, and those in `also`.

    What only looks like a key stays, and so does a short word such as `ollama` that stands in for one:
    replies pass through here, and a predicate may be looking for either.
    """
    keys = [key for key in (*_keys(), *also) if len(key) >= _SHORTEST_KEY]
    forms = {
        form for key in keys for form in (key, quote(key, safe="", errors="replace"), key.replace("/", r"\/"))
    }
    pieces = {form[at : at + _PIECE] for form in forms for at in range(max(len(form) - _PIECE, 0) + 1)}
    spans = sorted(
        found.span() for piece in pieces if piece in text for found in re.finditer(re.escape(piece), text)
    )
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def detail_of(text: str, also: Iterable[str] = ()) -> str:
    """One short line for an error message. What looks like a secret is masked here as well."""
    line = redact(" ".join(masked(text, also).split())[: 4 * _LONGEST_DETAIL])
    return line if len(line) <= _LONGEST_DETAIL else f"{line[: _LONGEST_DETAIL - 1]}…"


def _keys() -> list[str]:
    """A password such as `postgres`, or the path of a key file, is also ordinary text."""
    values = ((name, value.strip()) for name, value in os.environ.items())
    return [
        value
        for name, value in values
        if _KEY_NAME.search(name)
        or (_SECRET_NAME.search(name) and len(value) >= _PIECE and not value.startswith(("/", "~")))
    ]
