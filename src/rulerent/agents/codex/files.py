"""What is wrong with one of Codex's files, and TOML as Codex reads it."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from rulerent.core.finding import Place

_TOML_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*|,\s*(?=\})|[{}\n]''',
    re.S,
)


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    reason: str
    text: str = ""
    """The line or entry at fault, where there is one."""
    hint: str = ""

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.text or self.file)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


def load_toml(text: str) -> dict[str, Any]:
    """Codex reads TOML 1.1, and a file that it accepts must not be called broken."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        try:
            # The first pass takes out a comment that hides a trailing comma from it.
            return tomllib.loads(_as_toml_1_0(_as_toml_1_0(text)))
        except tomllib.TOMLDecodeError:
            raise error from None


def _as_toml_1_0(text: str) -> str:
    """Puts each inline table on one line, with no trailing comma, and respells the newer escapes."""
    depth = 0

    def respell(escape: re.Match[str]) -> str:
        return {"e": "\\u001b", "x": "\\u00"}.get(escape[1], escape[0])

    def rewrite(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[0]
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth > 0 and token[0] in "#,\n":
            return " "
        return re.sub(r"\\(.)", respell, token) if token[0] == '"' else token

    return _TOML_TOKEN.sub(rewrite, text.replace("\r\n", "\n"))
