"""The predicates that read text."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from rulerent.core.probe import Evidence, Truth, Unknown
from rulerent.corpus.probes.bounds import Bounds
from rulerent.corpus.probes.pattern import Pattern

UNITS: dict[str, Callable[[str], int]] = {
    "character": len,
    "word": lambda text: len(text.split()),
    "line": lambda text: sum(1 for line in text.split("\n") if line.strip()),
}
_FENCED = re.compile(r"(```|~~~)[^\n]*\n(.*)\1", re.DOTALL)
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Finds:
    pattern: Pattern
    bounds: Bounds = field(default_factory=Bounds)

    def holds(self, evidence: Evidence) -> Truth:
        if isinstance(evidence.text, Unknown):
            return evidence.text
        found = self.pattern.starts(evidence.text, self.bounds.enough)
        return found if isinstance(found, Unknown) else len(found) in self.bounds

    def words(self, subject: str) -> str:
        return f"{subject} {self.pattern.words}{self.bounds.times}"


@dataclass(frozen=True)
class Length:
    unit: str
    bounds: Bounds

    def holds(self, evidence: Evidence) -> Truth:
        text = evidence.text
        return text if isinstance(text, Unknown) else UNITS[self.unit](text) in self.bounds

    def words(self, subject: str) -> str:
        return f"{subject} has {self.bounds.words(self.unit)}"


@dataclass(frozen=True)
class IsJson:
    bare: bool = False
    """Whether a code fence around it spoils it."""

    def holds(self, evidence: Evidence) -> Truth:
        if isinstance(evidence.text, Unknown):
            return evidence.text
        fenced = None if self.bare else _FENCED.fullmatch(evidence.text)
        try:
            json.loads(fenced[2] if fenced else evidence.text, parse_constant=_refuse, parse_int=str)
        except ValueError:
            return False
        except RecursionError:
            return Unknown("the JSON is nested too deeply to be read")
        return True

    def words(self, subject: str) -> str:
        return f"{subject} is valid JSON, {'with no' if self.bare else 'bare or in one'} code fence"


def tidied(text: str) -> str:
    """Without the differences that no reader sees."""
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text)).removeprefix("\ufeff").strip()


def said(text: str) -> str:
    """Some servers put a model's reasoning before its answer."""
    return _THINKING.sub("", tidied(text)).strip()


def is_blank(text: str) -> bool:
    return all(char.isspace() or unicodedata.category(char) in ("Cf", "Cc") for char in text)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
