"""Something to look for in a text."""

import json
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

import regex

from rulerent.core.probe import Unknown

Kind = Literal["contains", "regex", "line", "starts_with", "ends_with", "equals"]
FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL, "x": regex.VERBOSE}
SECONDS = 2.0

_FRAMES: dict[Kind, tuple[str, str]] = {
    "contains": ("{}", "contains"),
    "regex": ("{}", "matches"),
    "line": (r"(?m)^[^\S\n]*+{}[^\S\n]*$", "has the line"),
    "starts_with": (r"\A{}", "starts with"),
    "ends_with": (r"{}\Z", "ends with"),
    "equals": (r"\A{}\Z", "is"),
}
_TYPESET = {"'": "\u2018\u2019\u02bc", '"': "\u201c\u201d", " ": "\u00a0\u202f", "-": "\u2010\u2011"}


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    source: str
    flags: str = ""
    verbatim: bool = False
    """Whether a typeset quote, space or hyphen differs from the plain one."""

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        """Raises regex.error."""
        body = self._wanted if self.kind == "regex" else regex.escape(self._wanted)
        return regex.compile(_FRAMES[self.kind][0].format(body), sum(FLAGS[flag] for flag in self.flags))

    def starts(self, text: str, enough: int = 1) -> list[int] | Unknown:
        """Where its first matches begin. The text counts as it stands too, curly quotes and all."""
        named = "" if self.verbatim else "".join(plain for plain in _TYPESET if plain in self._wanted)
        try:
            found = [self._starts(form, enough) for form in dict.fromkeys((text, _plain(text, named)))]
        except (TimeoutError, MemoryError):
            return Unknown(f"the regex /{self.source}/ did not finish in {SECONDS:g} s")
        return max(found, key=len)

    @property
    def words(self) -> str:
        if self.kind == "regex":
            return f"matches /{self.source}/{self.flags}"
        shown = f"{_FRAMES[self.kind][1]} {json.dumps(self.source, ensure_ascii=False)}"
        return shown + " in any case" * ("i" in self.flags) + " verbatim" * self.verbatim

    @cached_property
    def _wanted(self) -> str:
        source = unicodedata.normalize("NFC", self.source)
        if self.kind == "regex":
            return source
        source = source.replace("\r\n", "\n")
        source = source.strip() if self.kind in ("line", "equals") else source
        # An editor may have curled the quotes of a phrase. A curly quote alone is meant as it is.
        is_phrase = any(char.isalnum() for char in source)
        return _plain(source, "".join(_TYPESET)) if is_phrase and not self.verbatim else source

    def _starts(self, text: str, enough: int) -> list[int]:
        matches = self.compiled.finditer(text, timeout=SECONDS)
        return [match.start() for match in islice(matches, enough)]


def _plain(text: str, wanted: str) -> str:
    return text.translate({ord(typeset): plain for plain in wanted for typeset in _TYPESET[plain]})
