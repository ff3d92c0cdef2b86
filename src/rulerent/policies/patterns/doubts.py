"""Patterns that an engine would run, though not as the dialect says, or not as their author meant."""

import re

from rulerent.project.pattern_lists.entry import Regex

CLASS_NAMES = "alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit"
POSIX_BRACKET = r"\[\^?+\]?+(?:\[(?::.+?:|\..+?\.|=.+?=)\]|[^\]])*+\]"
"""It has no group: inside a possessive repeat, one can crash the `re` of Python 3.11."""
_POSIX_TOKEN = re.compile(rf"(?s){POSIX_BRACKET}|\\.|\{{[0-9]+(?:,[0-9]*)?\}}|.")
_ESCAPE_OR_CLASS = re.compile(rf"(?s)\\.|(\[:\^?(?:{CLASS_NAMES}):\])")
_FLAGS = {"python": "aimsx", "re2": "ims", "posix": "i"}


def doubt(regex: Regex, dialect: str) -> str | None:
    if foreign := set(regex.flags) - set(_FLAGS[dialect]):
        return f"it has the flag {min(foreign)}, which the dialect lacks"
    if dialect == "posix":
        return _outside_posix(regex.text)
    # Python warns of `[[:space:]]` only, and says nothing of `[^[:space:]]`.
    if dialect == "python" and (name := next(filter(None, _ESCAPE_OR_CLASS.findall(regex.text)), None)):
        return f"Python reads the POSIX class {name} as single characters"
    return None


def _outside_posix(pattern: str) -> str | None:
    """What POSIX leaves undefined, and C libraries and greps each read in their own way."""
    if "\n" in pattern or "\0" in pattern:
        return "it holds a line break or a NUL"
    before = "("
    for token in (found[0] for found in _POSIX_TOKEN.finditer(pattern)):
        if re.fullmatch(r"\\[^\W_]|\\[<>`']", token):
            return f"POSIX does not define {token}"
        if token == "{":
            return "POSIX does not define a { that starts no {n}, {n,} or {n,m}"
        if token[0] in "*+?{" and before[0] in "(|^$*+?{":
            return f"POSIX does not define {token} here, with nothing to repeat"
        if token in "|)" and before in "(|":
            return "POSIX does not define an empty alternative"
        if re.fullmatch(r"\[\^?:.+:\]", token):
            return f"a class goes inside brackets, as in [{token}]"
        before = token
    return "POSIX does not define an empty alternative" if before == "|" or not pattern else None
