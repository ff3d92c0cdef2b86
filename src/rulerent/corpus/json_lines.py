"""JSON Lines, thousands of lines at a time. It takes only what `json` would read alike."""

from typing import Any

import msgspec

_DECODER = msgspec.json.Decoder(dict[str, Any])


def objects_of(lines: str) -> list[dict[str, Any]] | None:
    """None unless each line is one object, in which no key is given twice."""
    try:
        objects = list(map(_DECODER.decode, lines.split("\n")))
        quotes = msgspec.json.encode(objects).count(b'"')
    except (ValueError, RecursionError):
        return None
    # The decoder keeps the last of two equal keys, and the quotes of the other are then missing.
    return objects if quotes == lines.count('"') and "\\u0022" not in lines else None
