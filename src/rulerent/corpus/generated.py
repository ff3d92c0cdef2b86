"""Generated cases: how they are marked, and how their text is written so that it holds no credential."""

import re
from collections.abc import Mapping
from typing import Any

from rulerent.corpus.placeholders import AT_SIGN, NOTHING, Placeholders
from rulerent.corpus.shapes import by_shape

MARK_KEY = "generated"
MARK = "rulerent cases suggest"
"""The value counts too: a corpus may have a `generated` key of its own."""

_OPENS_A_TOKEN = re.compile(r"@(?=[\w.-]+@|[\w.-]*$)")
_TOKEN_LIKE = re.compile(
    r"(?=[\w+/-]*?(?:\d|[A-Z]{4}|[a-z]{16}))(?=[\w+/-]*?[A-Za-z0-9]{10})[\w+/-]{16,}", re.ASCII
)
_PIECE = 15


def is_marked(values: Mapping[str, object]) -> bool:
    return any(key.strip().casefold() == MARK_KEY and value == MARK for key, value in values.items())


class Defuser:
    """Writes an input so that filling its placeholders gives it back."""

    def __init__(self, placeholders: Placeholders) -> None:
        values = {str(placeholders.fill(token)): token for token in placeholders.tokens}
        self.tokens = {value: token for value, token in values.items() if len(value) >= 8 and value != token}
        """The token for each value."""
        self._values = re.compile("(" + "|".join(map(re.escape, sorted(self.tokens, key=len)[::-1])) + ")")
        self._placeholders = placeholders

    def written(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self.written(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.written(item) for item in value]
        if not isinstance(value, str):
            return value
        plain = self._joined(value, escape=False)
        is_faithful = self._placeholders.fill(plain) == value and not self._placeholders.undefined(plain)
        return plain if is_faithful else self._joined(value, escape=True)

    def _joined(self, text: str, escape: bool) -> str:
        pieces = self._values.split(text)
        return "".join(
            self.tokens[piece] if at % 2 else _broken_up(piece, escape) for at, piece in enumerate(pieces)
        )


def _broken_up(text: str, escape: bool) -> str:
    spans = [(found.start, found.end) for found in by_shape(text)]
    spans += [found.span() for found in _TOKEN_LIKE.finditer(text)]
    cuts = sorted({cut for start, end in spans for cut in _cuts(text, start, end)})
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    return NOTHING.join(_OPENS_A_TOKEN.sub(AT_SIGN, piece) if escape else piece for piece in pieces)


def _cuts(text: str, start: int, end: int) -> range:
    """The first falls inside a well-known prefix. The others leave no long run that could be random."""
    cuts = range(start + 2, end - 2, _PIECE)
    return cuts[:1] if re.search("(?i)example0?example|PRIVATE KEY-+$", text[start:end]) else cuts
