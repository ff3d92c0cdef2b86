"""`@TOKEN@` placeholders, which keep credential-shaped strings out of corpora and reports."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from rulerent.core.case import Input, plain_text
from rulerent.core.errors import InputError
from rulerent.corpus.credentials import Secret, builtin_credentials
from rulerent.corpus.masking import Mask

AT_SIGN = "@AT@"
"""Stands for `@`, so that a case can hold text that looks like a placeholder."""
NOTHING = "@NOTHING@"
"""Stands for no text, so that a case can break up a string that a scanner would take for a credential."""

_NAME = re.compile(r"[\w.-]+")
_UPPER_CASE_TOKEN = "@[A-Z][A-Z0-9_]*@"
_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}")


class Placeholders:
    """The built-in placeholders, and a project's own, which override them."""

    def __init__(self, custom: Mapping[str, str] = MappingProxyType({})) -> None:
        parts = {_token(name): _parts(value) for name, value in custom.items()}
        for name, value in builtin_credentials().items():
            parts.setdefault(_token(name), value)
        self._values = {token: "".join(value) for token, value in parts.items()}
        self._values.setdefault(AT_SIGN, "@")
        self._values.setdefault(NOTHING, "")
        self._defined = re.compile("|".join(map(re.escape, self._values)))
        self._any = re.compile(f"{self._defined.pattern}|{_UPPER_CASE_TOKEN}")
        self._parts = parts

    def __repr__(self) -> str:
        return f"<Placeholders {' '.join(self.tokens)}>"

    @property
    def tokens(self) -> tuple[str, ...]:
        """Every `@TOKEN@` that stands for a value."""
        return tuple(sorted(self._values.keys() - {AT_SIGN, NOTHING}))

    def fill(self, input: Input) -> Input:
        """A copy of the input with the values put in."""
        if isinstance(input, str) and "@" not in input:
            return input
        filled: Input = self._fill(input)
        return filled

    def mask(self, text: str) -> str:
        """The text with each value, or cut-off piece of a secret one, turned back into its token."""
        return self._mask.apply(text)

    def undefined(self, input: Input) -> list[str]:
        """The `@UPPER_CASE@` tokens in an input that have no value."""
        text = input if isinstance(input, str) else plain_text(input)
        if text is not None and "@" not in text:
            return []
        found = self._any.findall(json.dumps(input, ensure_ascii=False, default=dict))
        return [token for token in found if token not in self._values]

    @cached_property
    def _mask(self) -> Mask:
        return Mask(self._parts)

    def _fill(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._defined.sub(lambda match: self._values[match[0]], value)
        if isinstance(value, Mapping):
            return {self._fill(key): self._fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._fill(item) for item in value]
        return value


class Verbatim(Placeholders):
    """For inputs that are real, in which `@TOKEN@` is only text."""

    def fill(self, input: Input) -> Input:
        return input

    def mask(self, text: str) -> str:
        return text


def _token(name: str) -> str:
    if not _NAME.fullmatch(name.strip("@")):
        raise InputError(
            f"{name!r} cannot name a placeholder, so no case could use it. "
            "Use letters, digits and underscores under [placeholders].",
            slug="bad-placeholder",
        )
    return f"@{name.strip('@')}@"


def _parts(value: str) -> tuple[str, ...]:
    # Pieces of plain words, as in `aws_secret_access_key`, are also the names that hooks give their rules.
    is_words = all(_WORD.fullmatch(run) for run in re.findall(r"[^\W_]+", value))
    return (value if is_words else Secret(value),)
