"""The `---` block of settings at the top of a Markdown file."""

import re
from dataclasses import dataclass

_OPENING = re.compile(r"\ufeff?---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])---[ \t]*(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class FrontMatter:
    source: str
    """What lies between the two `---` lines."""
    end: int
    """The index of the first character after it: `text[end:]` is the body."""


def front_matter(text: str) -> FrontMatter | None:
    """Found by its fences alone, valid or not. A fence that is never closed is a thematic break."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if not opening or not closing:
        return None
    return FrontMatter(text[opening.end() : closing.start()], closing.end())
