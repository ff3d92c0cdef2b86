"""What a person probably meant, for error messages. A hint is a sentence with a space before it, or empty."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from json import JSONDecodeError

_CURLY_QUOTE = re.compile("(?:^|[=:,({[-])\\s*[\u201c\u201d\u201e\u2018\u2019\u00ab]")
_INVISIBLE = re.compile("[\u00a0\u2007\u202f\u200b-\u200f\u2060\u3000\ufeff]")
_CONFLICT = re.compile(r"(?:<{7}|={7}|>{7})(?:\s|$)")


def nearest(word: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    return next(iter(get_close_matches(word, list(known), n=1, cutoff=cutoff)), None)


def meant(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The nearest, whatever its letter case and however its words are joined."""
    spellings = {_folded(name): name for name in reversed(list(known))}
    return spellings.get(nearest(_folded(word), spellings, cutoff) or "")


def did_you_mean(word: str, known: Iterable[str], shown: str = "{!r}") -> str:
    guess = meant(word, known)
    return f" Did you mean {shown.format(guess)}?" if guess else ""


def pasting_slip(line: str) -> str:
    """What a word processor, a web page or a merge left in a line that does not parse."""
    if _CURLY_QUOTE.search(line):
        return " The line has curly quotes, as a word processor makes them: type straight ones."
    if found := _INVISIBLE.search(line):
        name = f"U+{ord(found[0]):04X} {unicodedata.name(found[0]).lower()}"
        return f" The line has an invisible character ({name}): type it again."
    if line.lstrip().startswith("```"):
        return " The line is a Markdown fence: delete it, and the one that matches it."
    return " The line marks a merge conflict: resolve it." if _CONFLICT.match(line) else ""


def is_trailing_comma(error: JSONDecodeError) -> bool:
    """Newer Pythons point at the comma, older ones at the bracket after it."""
    is_at_bracket = error.doc.startswith(("]", "}"), error.pos)
    return "trailing comma" in error.msg or (is_at_bracket and error.doc[: error.pos].rstrip().endswith(","))


def json_slip(error: JSONDecodeError) -> str:
    after = error.doc[error.pos :][:2]
    if is_trailing_comma(error):
        return " JSON allows no trailing comma."
    if after in ("//", "/*") or after.startswith("#"):
        return " JSON allows no comment here."
    if after.startswith("'"):
        return " JSON takes double quotes only."
    if "escape" in error.msg:
        return " In JSON, a backslash is written twice."
    return pasting_slip(line_at(error.doc, error.lineno))


def line_at(text: str, number: int) -> str:
    return "".join(text.split("\n", number)[number - 1 : number])


def excerpt(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:57] + "..."


def _folded(word: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", word[:500]).casefold())
