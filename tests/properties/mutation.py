"""Small changes to a seed. They keep to words, lines and values, so most results get deep into a parser."""

import json
import re
from contextlib import suppress

_TOKEN = re.compile(rb"""\w+|"[^"\n]*"|'[^'\n]*'|\s+|.""", re.DOTALL)
_AWKWARD = (
    *(bytes([sign]) for sign in b"()[]{}<>\"'`\\|&;,:=#*?!$@%-~/. \t\n\r\0\x0c\xff"),
    *(sign.encode() for sign in "\ufeff\u00e9\u65e5\u2028\u0130\u00b2\U0001f600\x85"),
    *(b"\r\n", b'""', b"[]", b"{}", b"()", b"-1", b"1e999", b"nan", b"null", b"true", b"\\ud800", b"\\u0000"),
)
_VALUES = (
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    float("inf"),
    float("nan"),
    "",
    "\ud800",
    "\0",
    [],
    {},
    [[]],
    [{}],
    [None],
)


def mutated(data, donors, chance):
    """`donors` lend pieces, and `chance` is a `random.Random`."""
    for _ in range(chance.randint(1, 4)):
        change = chance.choice((_of_tokens, _of_tokens, _of_lines, _of_values))
        data = change(data, chance.choice(donors), chance)
    return data


def _of_tokens(data, donor, chance):
    lent = [chance.choice(_AWKWARD)] if chance.randrange(2) else _TOKEN.findall(donor)
    return _spliced(_TOKEN.findall(data), lent, chance)


def _of_lines(data, donor, chance):
    return _spliced(data.splitlines(keepends=True), donor.splitlines(keepends=True), chance)


def _spliced(pieces, lent, chance):
    at, start = chance.randint(0, len(pieces)), chance.randrange(len(lent) or 1)
    pieces[at : at + chance.choice((0, 1, 1, 3))] = lent[start : start + chance.choice((0, 1, 1, 1, 5))]
    return b"".join(pieces)


def _of_values(data, donor, chance):
    """In JSON or JSON Lines, one value becomes one of another type."""
    lines = data.split(b"\n")
    for pieces in ([data], lines):
        at = chance.randrange(len(pieces))
        with suppress(ValueError, RecursionError):
            pieces[at] = json.dumps(_retyped(json.loads(pieces[at]), chance)).encode()
            return b"\n".join(pieces)
    return _of_tokens(data, donor, chance)


def _retyped(value, chance):
    if not value or not isinstance(value, list | dict) or chance.randrange(8) == 7:
        return chance.choice((*_VALUES, [value], {"type": value}))
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = _retyped(value[key], chance)
    return value
