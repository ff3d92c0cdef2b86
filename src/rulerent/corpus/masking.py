"""Finding placeholder values, whole or cut off, in what a policy printed."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from rulerent.corpus.credentials import Secret

_PIECE = 8
"""The shortest piece that is hidden. Shorter ones turn up in ordinary text by chance."""

_CASES: tuple[Callable[[str], str], ...] = (str, str.lower, str.upper, str.casefold)
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda part: json.dumps(part)[1:-1],
    lambda part: json.dumps(part, ensure_ascii=False)[1:-1],
    lambda part: json.dumps(part)[1:-1].replace("/", "\\/"),
    # `repr` escapes an apostrophe only if the text around it holds a double quote too.
    lambda part: "".join(repr(char)[1:-1] for char in part),
    lambda part: repr(f'"{part}')[2:-1],
    lambda part: repr(part.encode(errors="replace"))[2:-1],
)


class Mask:
    """Turns values, given in parts by token, back into their tokens."""

    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        # A token stands for itself, so that a short value is not found inside one.
        self._tokens = {token: token for token in values}
        self._pieces: dict[str, list[tuple[str, str, int]]] = {}
        for recase, spell, (token, parts) in product(_CASES, _SPELLINGS, values.items()):
            spelt = [spell(recase(part)) for part in parts]
            value = "".join(spelt)
            if value and value not in self._tokens:
                self._tokens[value] = token
                kinds = zip(parts, spelt, strict=True)
                self._index(token, value, [isinstance(part, Secret) for part, text in kinds for _ in text])
        longest_first = sorted(self._tokens, key=len, reverse=True)
        self._whole = re.compile(f"({'|'.join(map(re.escape, longest_first))})")

    def apply(self, text: str) -> str:
        chunks = self._whole.split(text)
        chunks[0::2] = map(self._hide_pieces, chunks[0::2])
        chunks[1::2] = (self._tokens[value] for value in chunks[1::2])
        return "".join(chunks)

    def _index(self, token: str, value: str, secret: Sequence[bool]) -> None:
        for offset in range(len(value) - _PIECE + 1):
            if any(secret[offset : offset + _PIECE]):
                self._pieces.setdefault(value[offset : offset + _PIECE], []).append((token, value, offset))

    def _hide_pieces(self, text: str) -> str:
        pieces = self._pieces
        shown: list[str] = []
        done = 0
        for at in [at for at in range(len(text) - _PIECE + 1) if text[at : at + _PIECE] in pieces]:
            if at < done:
                continue
            matches = []
            for token, value, offset in pieces[text[at : at + _PIECE]]:
                before = _shared(text[max(done, at - offset) : at][::-1], value[:offset][::-1])
                after = _shared(text[at : at + len(value)], value[offset:])
                matches.append((before + after, at - before, token))
            length, start, token = max(matches)
            shown += (text[done:start], token)
            done = start + length
        return "".join(shown) + text[done:]


def _shared(one: str, other: str) -> int:
    """The length of the start that two strings have in common."""
    limit = min(len(one), len(other))
    return next((index for index in range(limit) if one[index] != other[index]), limit)
