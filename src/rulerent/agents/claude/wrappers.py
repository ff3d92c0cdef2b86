"""Programs that start another, and how far Claude Code looks through them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from rulerent.syntax.commands import Word
from rulerent.syntax.words import word_set

_HARMLESS_VARIABLES = word_set(
    "CI LANGUAGE LC_TIME TZ TERM COLORTERM NO_COLOR FORCE_COLOR RUST_LOG RUST_BACKTRACE NODE_ENV GOOS GOARCH"
    " CGO_ENABLED GO111MODULE GOEXPERIMENT PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTEST_DEBUG COLUMNS"
    " PYTEST_DISABLE_PLUGIN_AUTOLOAD CLICOLOR DEBIAN_FRONTEND GIT_TERMINAL_PROMPT CHARSET LS_COLORS LINES"
    " GREP_COLORS TIME_STYLE BLOCK_SIZE"
)
_PERHAPS_HARMLESS = re.compile(r"LANG|LC_\w+|\w*COLOR\w*|BLOCKSIZE|ANTHROPIC_API_KEY")

# Each pattern matches the start of the words, joined by single spaces.
_TRANSPARENT = re.compile(
    r"(timeout( --foreground| -[sk] \w+)* \d+(\.\d+)?[smhd]?|time|nice( -n -?\d+| -\d+)?|nohup"
    r"|stdbuf( -[ioe][L0])+|command) (?!-)"
)
_OPAQUE = re.compile(
    r"(sudo( -[En]| -u \w+| --)*|env( -i| -u \w+)*|doas|setsid|strace|builtin|noglob|exec|command -p|time -p"
    r"|watch( -n \d+)?|ionice( -c \d)?|xargs( -[0r]| -[nP] ?\d+| -I ?\{\})*) (?!-)"
)
WRAPPERS = word_set(
    "timeout time nice nohup stdbuf command sudo env doas setsid strace ltrace builtin noglob nocorrect exec"
    " watch ionice xargs flock taskset chrt pkexec unshare nsenter script"
)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")


def is_harmless(assignment: Word) -> bool | None:
    """Whether an allow rule looks past it."""
    name, _, value = assignment.raw.partition("=")
    is_plain = bool(re.fullmatch(r"[\w./:-]+", value, re.ASCII))
    if name in ("LANG", "LC_ALL") and value in ("C", "en_US.UTF-8"):
        return True
    if name in _HARMLESS_VARIABLES:
        return is_plain or None
    return None if _PERHAPS_HARMLESS.fullmatch(name) else False


def program(word: Word) -> str:
    return posixpath.basename(word.value)


def past_transparent(words: Sequence[Word]) -> Sequence[Word]:
    """Without the wrappers that allow rules look through."""
    while width := _width(_TRANSPARENT, [word.raw for word in words[:12]]):
        words = words[width:]
    return words


def layers(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The command, then what it starts, and so on, as far as deny and ask rules are known to look."""
    while words:
        yield words
        values = [program(words[0]), *(word.value for word in words[1:12])]
        width = _width(_TRANSPARENT, values) or _width(_OPAQUE, values)
        if not width:
            return
        words = words[width:]
        while words and ASSIGNMENT.match(words[0].raw):
            words = words[1:]


def _width(pattern: re.Pattern[str], words: list[str]) -> int:
    found = pattern.match(" ".join(word.replace(" ", "\0") for word in words))
    return found[0].count(" ") if found else 0
