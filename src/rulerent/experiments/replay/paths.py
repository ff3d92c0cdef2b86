"""Moves the absolute paths in a call's input from one place to another."""

import re
from collections.abc import Mapping
from typing import Any


def moved(value: Any, places: Mapping[str, str]) -> Any:
    """`places` maps a folder to its stand-in. A path inside two of them moves with the inner one."""
    folders = sorted((folder for folder in places if folder != "/"), key=len, reverse=True)
    if not folders:
        return value
    # /srv/app is no part of /srv/app2 or of /old/srv/app, but it is of -I/srv/app.
    starts = r"(?:(?<![\w.~-])|(?<=\s-[A-Za-z]))"
    pattern = re.compile(rf"{starts}(?:{'|'.join(map(re.escape, folders))})(?![\w-]|\.\w)")

    def move(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: move(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [move(inner) for inner in item]
        if isinstance(item, str) and any(folder in item for folder in folders):
            return pattern.sub(lambda match: places[match[0]], item)
        return item

    return move(value)
