"""A pattern's outline: a plainer pattern that matches wherever it does, in any letter case.

Assertions are dropped, and what is not understood for certain becomes "anything". So a prefilter that is
built on an outline can only let too much through.
"""

import re
import string
from dataclasses import dataclass

from rulerent.policies.patterns.doubts import CLASS_NAMES, POSIX_BRACKET
from rulerent.project.pattern_lists.entry import Regex


@dataclass(frozen=True, slots=True)
class OneOf:
    """One character. Of the ASCII ones, only these; None for any."""

    ascii: frozenset[str] | None


@dataclass(frozen=True, slots=True)
class Row:
    parts: tuple["Outline", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    branches: tuple["Outline", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    body: "Outline"
    least: int
    most: int | None


Outline = str | OneOf | Row | Choice | Repeat
"""A string stands for itself."""

_ANY = OneOf(None)
ANYTHING = Repeat(_ANY, 0, None)
_WORD = string.ascii_letters + string.digits + "_"
_SPACE = " \t\n\r\f\v\x1c\x1d\x1e\x1f"
_SETS = {r"\d": string.digits, r"\w": _WORD, r"\s": _SPACE}
_SETS |= {f"[:{name}:]": string.ascii_letters for name in ("alpha", "lower", "upper")}
_SETS |= {"[:digit:]": string.digits, "[:xdigit:]": string.hexdigits, "[:alnum:]": _WORD, "[:space:]": _SPACE}
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v"}
_CLASS = rf"\[:\^?(?:{CLASS_NAMES}):\]"
_ESCAPE = r"\\[xpPN]\{[^}]*\}|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\[pP]\w|\\[0-9]+|\\."
_PERL_BRACKET = rf"\[\^?+\]?+(?:{_CLASS}|\\.|[^\]])*+\]"
_OTHER_TOKENS = (
    r"\(\?(?:[a-zA-Z-]*[:)]|<?[=!]|>|P?<\w+>|P=\w+\))?|\{[0-9]*(?:,[0-9]*)?\}"
    r"|[^\\\[(){}|*+?.^$]+(?![*+?{])|."
)
_PERL_TOKEN = re.compile(rf"(?s){_PERL_BRACKET}|{_ESCAPE}|{_OTHER_TOKENS}")
_POSIX_TOKEN = re.compile(rf"(?s){POSIX_BRACKET}|{_ESCAPE}|{_OTHER_TOKENS}")
_MEMBER = rf"{_CLASS}|{_ESCAPE}|."
_PERL_MEMBERS = re.compile(rf"(?s)({_MEMBER})(?:-({_MEMBER}))?")
_POSIX_MEMBERS = re.compile(rf"(?s)({_CLASS}|.)(?:-({_CLASS}|.))?")
_BOUNDS = re.compile(r"\{(0|[1-9][0-9]{0,5})(?:(,)(0|[1-9][0-9]{0,5})?)?\}")
_SIGNS: dict[str, tuple[int, int | None]] = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_HARMLESS_REPEATS = 10


class _Unfamiliar(Exception):
    pass


def outline(regex: Regex, dialect: str) -> Outline:
    try:
        return ANYTHING if "x" in regex.flags else _Parser(regex.text, dialect).whole()
    except (_Unfamiliar, RecursionError):
        return ANYTHING


def _closed(token: str) -> str:
    """Each bracket that is never closed would have the rest of the pattern searched for its end."""
    if token == "[":
        raise _Unfamiliar
    return token


class _Parser:
    def __init__(self, pattern: str, dialect: str) -> None:
        self._dialect = dialect
        tokens = (_POSIX_TOKEN if dialect == "posix" else _PERL_TOKEN).finditer(pattern)
        self._tokens = ["", *reversed([_closed(token[0]) for token in tokens])]
        self._forks = self._risks = 0
        """How many places with a choice, and with a repeated choice, have been read."""

    def whole(self) -> Outline:
        whole = self._choice()
        if self._tokens != [""]:
            raise _Unfamiliar
        return whole

    def _choice(self) -> Outline:
        branches = [self._row()]
        while self._tokens[-1] == "|":
            self._tokens.pop()
            self._forks += 1
            branches.append(self._row())
        return Choice(tuple(branches)) if len(branches) > 1 else branches[0]

    def _row(self) -> Outline:
        """It ends where Python could backtrack for ever. What follows must not spare a case the timeout."""
        parts, risks = [], self._risks
        while self._tokens[-1] not in ("", "|", ")"):
            is_safe = self._risks == risks
            part = self._repeated()
            parts.append(part if is_safe else ANYTHING)
        return Row(tuple(parts)) if len(parts) != 1 else parts[0]

    def _repeated(self) -> Outline:
        forks, risks = self._forks, self._risks
        part = self._atom(self._tokens.pop())
        stacked = 0
        while bounds := self._bounds():
            # Each nests the outline a level deeper, and it is walked by recursion.
            if (stacked := stacked + 1) > _HARMLESS_REPEATS:
                raise _Unfamiliar
            least, most = bounds
            is_long = most is None or most > _HARMLESS_REPEATS
            self._risks += self._dialect == "python" and is_long and self._forks > forks
            self._forks += least != most
            part = ANYTHING if self._risks > risks else Repeat(part, least, most)
        return part

    def _bounds(self) -> tuple[int, int | None] | None:
        token = self._tokens[-1]
        if token in _SIGNS:
            bounds = _SIGNS[token]
        elif found := _BOUNDS.fullmatch(token):
            most = found[3] if found[2] else found[1]
            bounds = int(found[1]), int(most) if most else None
        elif token.startswith("{,") and self._dialect != "re2":
            bounds = 0, None
        else:
            return None
        self._tokens.pop()
        if self._dialect != "posix" and self._tokens[-1] in ("?", "+"):
            self._tokens.pop()
        return bounds

    def _atom(self, token: str) -> Outline:
        if token[0] == "(":
            return self._group(token)
        if token[0] == "[":
            return self._bracket(token)
        if token[0] == "\\":
            return self._escape(token)
        if token in _SIGNS or (token[0] == "{" and len(token) > 1):
            raise _Unfamiliar
        if token in ("^", "$"):
            return ""
        return _ANY if token == "." else token

    def _group(self, opening: str) -> Outline:
        if opening == "(?" or re.match(r"\(\?[a-zA-Z]*x", opening):
            raise _Unfamiliar
        if opening.startswith("(?P="):
            return ANYTHING
        if opening.endswith(")"):
            # In RE2, a repeat after `(?i)` belongs to what stands before it.
            if self._bounds():
                raise _Unfamiliar
            return ""
        inside = self._choice()
        if self._tokens[-1] != ")":
            raise _Unfamiliar
        self._tokens.pop()
        return "" if opening[-1] in "=!" else inside

    def _escape(self, token: str) -> Outline:
        if token in (r"\Q", r"\E", "\\"):
            raise _Unfamiliar
        if self._dialect == "posix":
            return token[1] if token[1] in string.punctuation and token[1] not in "<>`'" else ANYTHING
        if token in _SETS:
            return OneOf(frozenset(_SETS[token]))
        if token[1] in "AbBZz":
            return ""
        return _character(token) or (_ANY if token[1] in "DSWpPNuUx" else ANYTHING)

    def _bracket(self, token: str) -> Outline:
        inside = token[1:-1]
        has_class = re.search(r"\[[:.=]", inside)
        # Engines disagree on where these end.
        is_odd = re.search(r"\[[:.=]|-\0", re.sub(_CLASS, "\0", inside))
        if not inside or is_odd or (has_class and self._dialect == "python" and re.search("[|()]", inside)):
            raise _Unfamiliar
        if inside[0] == "^":
            return _ANY
        members = (_POSIX_MEMBERS if self._dialect == "posix" else _PERL_MEMBERS).findall(inside)
        sets = [_members(first, last) for first, last in members]
        chars = frozenset("".join(sets).lower())
        if not all(sets) or not chars:
            return _ANY
        # Python reads a class as single characters, and the author meant the class.
        return ANYTHING if has_class and self._dialect == "python" else OneOf(chars)


def _character(token: str) -> str:
    """The ASCII character that a token stands for. Empty if it is not known to stand for one."""
    if len(token) == 1 or (len(token) == 2 and token[1] in f"{string.punctuation} "):
        return token[-1] if token.isascii() else ""
    if re.fullmatch(r"\\x[0-7][0-9a-fA-F]", token):
        return chr(int(token[2:], 16))
    return _CONTROLS.get(token[1:], "")


def _members(first: str, last: str) -> str:
    """Empty if they are not known."""
    if not last:
        return _SETS.get(first) or _character(first)
    # Any other range depends on the engine and the locale, once case is ignored.
    for row in (string.digits, string.ascii_lowercase, string.ascii_uppercase):
        if first in row and last in row:
            return row[row.index(first) : row.index(last) + 1]
    return ""
