"""Turns any exception into a message with a slug, and never into a traceback."""

import errno
import os
import sys
from contextlib import suppress

from rulerent.core.errors import MeasurementError, RulerentError

_TRACEBACK = "RULERENT_TRACEBACK"
_INTERNAL = "internal-error"
_LONGEST = 200
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def report(cause: BaseException, as_json: bool) -> int:
    """Returns the exit code."""
    error = _explained(cause)
    if error.slug == _INTERNAL and os.environ.get(_TRACEBACK):
        import traceback

        tell("".join(traceback.format_exception(cause)))
    try:
        _show(error, as_json)
    except OSError:
        pass
    except Exception:
        # The install may be what is broken.
        _show_plainly(error, as_json)
    return error.exit_code


def tell(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr)


def _explained(cause: BaseException) -> RulerentError:
    if isinstance(cause, RulerentError):
        return cause
    if isinstance(cause, MemoryError):
        return MeasurementError("Memory ran out, so there is no result. Try fewer --jobs.", slug="system")
    if isinstance(cause, OSError):
        place = f": {cause.filename}" if cause.filename else ""
        remedy = " Make room there; scratch copies go under TMPDIR." if cause.errno in _NO_ROOM else ""
        said = f"{cause.strerror}{place}" if cause.strerror else cause
        return MeasurementError(f"{said}. There is no result.{remedy}", slug="system")
    said = " ".join(f"{type(cause).__name__}: {cause}".split())[:_LONGEST]
    message = (
        f"rulerent itself failed ({said}), so there is no result. Your files are untouched. "
        f"Please report it, with what the same command prints when {_TRACEBACK}=1 is set."
    )
    return MeasurementError(message, slug=_INTERNAL)


def _show(error: RulerentError, as_json: bool) -> None:
    from rulerent.cli import output
    from rulerent.reports.documents import error_document

    with suppress(OSError):
        output.say("error", f"{error} [{error.slug}]")
    output.show(as_json, error_document(error), ())


def _show_plainly(error: RulerentError, as_json: bool) -> None:
    import json

    tell(f"error: {ascii(str(error))[1:-1]} [{error.slug}]")
    if as_json:
        fields = {"slug": error.slug, "message": str(error), "file": error.file, "line": error.line}
        with suppress(OSError):
            print(json.dumps({"format": 1, "error": fields}))
