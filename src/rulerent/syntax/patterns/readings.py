"""What a pattern may mean. Only the policy knows whether it is a regex, a glob or a literal."""

import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

import regex

HOLE = "\ue000"
"""Stands where the policy puts other text into a pattern, as for `{path}`."""

_SECONDS_A_MATCH = 0.25
_MOST_TIMEOUTS = 8
_HOLES = re.compile(r"\$\{\w+\}|(?<!\\)\$[A-Za-z_]\w*|(?<!\\[pPNux])\{[A-Za-z_][\w.]*\}|%s")
_REGEX_ONLY = re.compile(r"\\|[\])]\*|[|^+]|\$$|\(\?|\)\?|\{\d|\[\[:")
_POSIX = {
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "digit": "0-9",
    "xdigit": "0-9a-fA-F",
    "lower": "a-z",
    "upper": "A-Z",
    "space": r"\s",
    "blank": r" \t",
    "word": r"\w",
    "punct": r"!-/:-@\[-`{-~",
    "graph": "!-~",
    "print": " -~",
    "cntrl": r"\x00-\x1f",
}
_ESCAPES = {r"\<": r"\b", r"\>": r"\b", r"\K": "", r"\z": r"\Z", r"\h": r"[ \t]", r"\e": r"\x1b"}
_PROPERTIES = {"L": r"\w", "Lu": "[A-Z]", "Ll": "[a-z]", "N": r"\d", "Nd": r"\d", "Cf": "\u200b"}
_FOREIGN = re.compile(
    r"\[:(?P<posix>\w+):\]|\\[xu]\{(?P<code>[0-9a-fA-F]{1,5})\}|\\p\{(?P<property>\w+)\}|\\k<(?P<back>\w+)>"
    r"|\\Q(?P<quoted>.*?)\\E|(?P<flags>\(\?[ims]+\))|(?P<named>\(\?<(?=\w))|(?P<any>\[\^\](?=[*+]))|\\.",
    re.S,
)


@dataclass(frozen=True)
class Reading:
    source: str
    """A regex in Python's dialect."""
    compiled: "regex.Pattern[str]"
    _too_slow_for: list[str] = field(default_factory=list, compare=False)

    @property
    def has_hole(self) -> bool:
        return HOLE in self.source

    def matches(self, text: str) -> bool:
        """In any letter case, since the flags that the policy uses are not known."""
        if len(self._too_slow_for) >= _MOST_TIMEOUTS:
            return False
        try:
            return bool(self.compiled.search(text, timeout=_SECONDS_A_MATCH))
        except TimeoutError:
            self._too_slow_for.append(text)
            return False


@lru_cache(maxsize=8192)
def readings(pattern: str) -> tuple[Reading, ...]:
    """The likeliest first. Empty for what is plainly a regex, and cannot be read as one."""
    # No input can hold half a character.
    if not pattern.strip() or re.search("[\ud800-\udfff]", pattern):
        return ()
    literal, as_regex = re.escape(pattern), _in_python(pattern)
    if _is_glob(pattern):
        sources = [glob_source(pattern), as_regex, literal]
    elif re.search(r"\\\||\\\(.*\\\)|\\\{\d|\\\+", pattern) and _is_basic(pattern):
        sources = [_in_python(_extended(pattern)), as_regex, literal]
    elif re.search(r"^\||(?<!\\)(?:\(\)|\|\|)", pattern) and "\\" not in pattern:
        # As a regex it would have an empty group or an empty alternative.
        sources = [literal, as_regex]
    elif _REGEX_ONLY.search(pattern) or re.search(r"\.\*|\[.+\]|\w\?", pattern):
        sources = [as_regex, *([_in_python(_extended(pattern))] if "\\" in pattern else []), literal]
        if re.search(r"\\[a-zA-Z]|\(\?", pattern) and not read_regex(as_regex):
            return ()
    else:
        sources = [literal, as_regex]
    if _HOLES.search(pattern) and not re.search(r"\$\{?(HOME|PATH|PWD|USER|IFS)\b", pattern):
        sources.insert(0, _in_python(_HOLES.sub(HOLE, pattern)))
    return tuple(filter(None, map(read_regex, dict.fromkeys(sources))))


def read_regex(source: str) -> Reading | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(source)
        return Reading(source, regex.compile(source, regex.IGNORECASE | regex.MULTILINE))
    except (re.error, regex.error, ValueError, OverflowError, RecursionError):
        return None


def glob_source(glob: str) -> str:
    """A regex for a glob. A star beside a dot or a slash is first tried as a name."""

    def piece(found: re.Match[str]) -> str:
        text, before, after = found[0], glob[: found.start()], glob[found.end() :]
        if text == "**/":
            return "(?:src/|src/app/|)"
        if text.startswith("*"):
            is_name = " " not in glob and (
                before.endswith((".", "/", "_", "-")) or (not before and re.match(r"[./_]|-.*\.", after))
            )
            return r"(?:[^\s/]+|.*)" if is_name else ".*"
        if len(text) > 2:
            return "[^" + text[2:] if text[1] == "!" else text
        return "." if text == "?" else re.escape(text[-1])

    return _in_python(re.sub(r"(?s)\*\*/|\*+|\[(?:\[:\w+:\]|[^\]])+\]|\\.|.", piece, glob))


def _is_glob(pattern: str) -> bool:
    if pattern.startswith("*") or "**" in pattern:
        return True
    if "*" not in pattern or _REGEX_ONLY.search(pattern):
        return False
    # `README.*` and `.env.*` name files, and `sudo.*` does not.
    return ".*" not in pattern or bool(re.fullmatch(r"(?=.*[A-Z./].*\.\*)[\w./~-]+\.\*", pattern))


def _is_basic(pattern: str) -> bool:
    """Whether it reads as grep's default dialect, in which operators take a backslash."""
    return not re.search(r"(?<!\\)[|(+?]", pattern) and bool(re.search(r"\w\\[|)]|\\\{\d|\]\\\+", pattern))


def _extended(basic: str) -> str:
    def swapped(found: re.Match[str]) -> str:
        text = found[0]
        if len(text) == 1:
            return f"\\{text}"
        return text[1] if len(text) == 2 and text[1] in "|(){}+?" else text

    return re.sub(r"(?s)\[(?:\[:\w+:\]|[^\]])+\]|\\.|[|(){}+?]", swapped, basic)


def _in_python(source: str) -> str:
    def translated(found: re.Match[str]) -> str:
        kind = found.lastgroup
        if kind is None:
            return _ESCAPES.get(found[0], found[0])
        value = found[kind]
        if kind == "code":
            return re.escape(chr(int(value, 16)))
        return {
            "posix": _POSIX.get(value, found[0]),
            "property": _PROPERTIES.get(value, found[0]),
            "back": f"(?P={value})",
            "quoted": re.escape(value),
            "flags": "",
            "named": "(?P<",
            "any": r"[\s\S]",
        }[kind]

    return _FOREIGN.sub(translated, source)
