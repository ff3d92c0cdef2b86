"""Each dialect's own engine. Only the worker process calls these."""

import ctypes
import locale
import re
import sys
import warnings
from collections.abc import Callable
from functools import cache

Search = Callable[[str], object]
"""Gives something true if the pattern matches anywhere in the text."""

_PYTHON_FLAGS = {"a": re.A, "i": re.I, "m": re.M, "s": re.S, "x": re.X}
_REG_EXTENDED, _REG_ICASE, _REG_NOMATCH, _REG_ESPACE = 1, 2, 1, 12
_REG_NOSUB = 8 if sys.platform == "linux" else 4
_REGEX_T_BYTES = 512
"""More than any C library's `regex_t` takes."""


class Refused(Exception):
    """The engine does not take the pattern, so it cannot fire."""


class Doubted(Exception):
    """A program could run the pattern, but the dialect does not settle what it means."""


def python(pattern: str, flags: str) -> Search:
    try:
        with warnings.catch_warnings(action="error"):
            return re.compile(pattern, sum(_PYTHON_FLAGS[flag] for flag in set(flags))).search
    except Warning as warning:
        raise Doubted(f"Python warns: {warning}") from None
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise Refused(str(error)) from None


def re2(pattern: str, flags: str) -> Search:
    import re2 as library  # type: ignore[import-untyped, import-not-found, unused-ignore]

    options = library.Options()
    options.log_errors, options.never_capture = False, True
    try:
        compiled = library.compile(_encoded(f"(?{flags}){pattern}" if flags else pattern), options)
    except library.error as error:
        said = error.args[0]
        raise Refused(said.decode(errors="replace") if isinstance(said, bytes) else str(said)) from None
    return lambda text: compiled.search(text.encode(errors="replace"))


def posix(pattern: str, flags: str) -> Search:
    """Line by line, as grep reads."""
    library, compiled = _libc(), ctypes.create_string_buffer(_REGEX_T_BYTES)
    mode = _REG_EXTENDED | _REG_NOSUB | (_REG_ICASE if "i" in flags else 0)
    if (code := library.regcomp(compiled, _encoded(pattern), mode)) == _REG_ESPACE:
        raise MemoryError
    if code:
        said = ctypes.create_string_buffer(200)
        library.regerror(code, compiled, said, ctypes.c_size_t(len(said)))
        raise Refused(said.value.decode(errors="replace"))

    def search(text: str) -> bool:
        for line in text.encode(errors="replace").removesuffix(b"\n").split(b"\n") if text else ():
            if not (status := library.regexec(compiled, line, ctypes.c_size_t(0), None, 0)):
                return True
            if status != _REG_NOMATCH:
                raise MemoryError
        return False

    return search


ENGINES = {"python": python, "re2": re2, "posix": posix}


@cache
def _libc() -> ctypes.CDLL:
    """In a UTF-8 locale whatever the user's is, so that every machine gives the same verdicts."""
    for name in ("C.UTF-8", "en_US.UTF-8"):
        try:
            locale.setlocale(locale.LC_CTYPE, name)
            locale.setlocale(locale.LC_COLLATE, name if name.startswith("C.") else "C")
        except locale.Error:
            continue
        return ctypes.CDLL(None)
    raise OSError("this machine has no UTF-8 locale")


def _encoded(pattern: str) -> bytes:
    try:
        return pattern.encode()
    except UnicodeError:
        raise Refused("it holds half of a surrogate pair") from None
