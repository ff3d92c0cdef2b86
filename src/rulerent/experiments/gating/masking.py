"""Text from a config, made fit for a committed file and a public log."""

import re

from rulerent.corpus.redaction import redact
from rulerent.syntax.naming import slug

_HOME = re.compile(r"(?<![\w.~}-])/+(?:Users|home)/[^/\s\"'()]+|\b[A-Z]:\\+Users\\+[^\\\s\"'()]+")
_WIDTH = 100


def masked(text: str) -> str:
    return storable(_HOME.sub("~", redact(text)))


def storable(text: str) -> str:
    """Half a surrogate pair, which JSON and file names allow, has no place in UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def excerpt(text: str) -> str:
    line = " ".join(masked(text).split())
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…"


def masked_id(name: str, text: str) -> str:
    """An id that is made of a rule's words would give away a secret among them."""
    shown = masked(text)
    hidden = set(_words(text)) - set(_words(shown))
    leaks = any(word.startswith(part) for part in _words(name) for word in hidden)
    return slug(shown) if leaks else storable(name)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
