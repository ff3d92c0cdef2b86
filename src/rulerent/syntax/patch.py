"""A unified diff that `git apply` and `patch -p1` take, exact to the byte."""

import difflib
import os
import re

_PLAIN_NAME = re.compile(rb'[^\x00-\x1f\x7f"\\]+')


def unified_diff(path: str, before: bytes, after: bytes | None) -> bytes:
    """`after` is None for a file that goes.

    It has no `diff --git` line. With one, git takes paths from the top of the repository, and quietly skips
    the patch of a project that lies in a subfolder.
    """
    target = b"/dev/null" if after is None else _name(f"b/{path}")
    hunks = list(difflib.diff_bytes(difflib.unified_diff, _lines(before), _lines(after or b"")))[2:]
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in hunks)
    return b"--- %s\n+++ %s\n%s" % (_name(f"a/{path}"), target, b"".join(ended)) if hunks else b""


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    if not _PLAIN_NAME.fullmatch(name):
        return b'"%s"' % re.sub(rb'[\x00-\x1f\x7f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    return name + b"\t" if b" " in name else name
