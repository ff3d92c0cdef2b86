"""What an HTTP status means for the run, whether an API or an agent reports it."""

from rulerent.core.reply import Fault

_FATAL = (401, 402, 403, 404, 405, 407, 410, 501)
_PASSING = (408, 409, 425, 429)


def fault_of(status: object) -> Fault:
    if status in _FATAL:
        return "fatal"
    return "call" if isinstance(status, int) and 400 <= status < 500 and status not in _PASSING else "passing"
