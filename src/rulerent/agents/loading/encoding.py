"""Whether a file is UTF-8, which the agents take it for."""

from rulerent.core.limits import INSTRUCTIONS_SIZE
from rulerent.core.pile import PileFile
from rulerent.disk.reading import read_bytes


def is_wide(file: PileFile) -> bool:
    """UTF-16 or binary, so that none of it can be read."""
    start = file.source[:1000]
    return start.count("\0") > len(start) / 10 or (start.startswith("\ufffd\ufffd") and "\0" in start)


def first_garbled_line(file: PileFile) -> int | None:
    """The first with a byte that is not UTF-8. The mark that stands for one may also be meant."""
    try:
        if "\ufffd" in file.source:
            read_bytes(file.path, INSTRUCTIONS_SIZE).decode()
    except UnicodeDecodeError as error:
        return error.object.count(b"\n", 0, error.start) + 1
    except OSError:
        pass
    return None
