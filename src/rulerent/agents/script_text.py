"""Ways in which an editor on Windows saves a script that macOS and Linux then cannot run."""

import codecs
import re
import sys
from typing import NamedTuple

_SHELL = re.compile(r"\b(?:ba|z|da)?sh\b")
# With a carriage return after it, none of these is the word that the shell waits for.
_BROKEN_WORD = re.compile(rb"(?m)^[ \t]*(?:fi|done|esac|\})\r$")
_TO_LF = "Save it with LF line ends, and put `* text=auto eol=lf` in .gitattributes."


class TextFault(NamedTuple):
    cause: str
    """A clause, to follow the file's name."""
    remedy: str


def text_fault(content: bytes, runner: str) -> TextFault | None:
    """`runner` is the words before the script, and empty where it is started directly."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return TextFault("is saved as UTF-16, which its interpreter does not read", "Save it as UTF-8.")
    if sys.platform == "win32":
        return None
    first = content.partition(b"\n")[0].decode(errors="replace")
    if not runner and first.startswith("\ufeff#!") and not _SHELL.search(first):
        cause = "has a byte-order mark before its #!, so it is run as a shell script"
        return TextFault(cause, "Save it as UTF-8 without the mark.")
    if not runner and re.fullmatch(r"#! *\S+(?:(?<=/env) +\S+)?\r", first):
        return TextFault("has Windows line ends (CRLF), so its #! line names no program", _TO_LF)
    if _SHELL.search(runner or first) and _BROKEN_WORD.search(content) and b"<<" not in content:
        return TextFault("has Windows line ends (CRLF), which the shell takes for a syntax error", _TO_LF)
    return None
