"""What the specifier of a Read or Edit rule matches: gitignore patterns, with differences."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

Anchor = Literal["root", "home", "base", "cwd"]

_ANCHORS: tuple[tuple[str, Anchor], ...] = (("//", "root"), ("~/", "home"), ("/", "base"))


@dataclass(frozen=True)
class PathPattern:
    anchor: Anchor
    segments: tuple[str, ...]
    """In lower case. One that matches at any depth starts with `**`."""
    is_exception: bool
    only_folders: bool
    is_understood: bool

    def depths(self, parts: tuple[str, ...]) -> frozenset[int]:
        """Each n for which the first n parts of a path below the anchor match."""
        reached = {0} if self.segments else set()
        for segment in self.segments:
            if segment == "**" and reached:
                reached = set(range(min(reached), len(parts) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], segment)}
        return frozenset(reached - {0, len(parts)} if self.only_folders else reached - {0})


@lru_cache(maxsize=8192)
def path_pattern(specifier: str, *, allows: bool) -> PathPattern:
    is_exception = specifier.startswith("!")
    anchor, rest = _split_anchor(specifier)
    rest = re.sub("/+", "/", rest.removeprefix("!").rstrip(" ").lower())
    if rest.endswith("/**") and rest != "/**":
        # With the ending gone, `src` matches at any depth. Only an allow is tied down again.
        rest = rest[:-3]
        rest = f"/{rest}" if allows and "/" not in rest else rest
    segments = tuple(filter(None, rest.split("/")))
    if segments and "/" not in rest.rstrip("/"):
        segments = ("**", *segments)
    is_understood = not re.search(r"\\|\[[!^]|^#", rest) and rest.rfind("[") <= rest.rfind("]")
    return PathPattern(anchor, segments, is_exception, rest.endswith("/"), is_understood)


def _split_anchor(specifier: str) -> tuple[Anchor, str]:
    for prefix, anchor in _ANCHORS:
        if specifier.startswith(prefix):
            return anchor, specifier[len(prefix) - 1 :]
    return "cwd", specifier.removeprefix("./")
