"""Text from a config, put into GitHub's Markdown so that it stays text."""

import re
from collections.abc import Collection, Iterable, Sequence

from rulerent.core.printing import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]|^[-+=]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_REFERENCE = re.compile(r"@|#(?=\d)|\bGH-(?=\d)|:(?=\\?[\w+-][\w+\\-]*:)", re.IGNORECASE)
_WORD_JOINER = "&#8288;"


def escaped(text: str) -> str:
    """One line in which nothing is markup, a link, a mention or an emoji. It may stand in a table."""
    line = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    # GitHub looks for mentions and issue numbers after the backslashes are gone.
    return _REFERENCE.sub(rf"\g<0>{_WORD_JOINER}", _LIST_NUMBER.sub(r"\1\\\2", line))


def code(text: str, width: int = 200) -> str:
    """One line as code, cut to `width`. It may stand in a table."""
    line = printable(" ".join(text.split()))
    line = line if len(line) <= width else f"{line[: width - 1]}…"
    if not line:
        return ""
    # A bar needs a backslash within a table, and outside one that backslash would show.
    if "|" in line:
        return f"<code>{escaped(line)}</code>"
    fence = _fence(line, 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def sentence(text: str) -> str:
    """What our messages put between backticks is shown as code. Either way it stays text."""
    shown = (code(piece) if index % 2 else escaped(piece) for index, piece in enumerate(text.split("`")))
    return " ".join(filter(None, shown)).replace("` .", "`.").replace("` ,", "`,")


def fenced(text: str) -> str:
    """A block, with a fence that the text cannot close."""
    fence = _fence(text, 3)
    return "\n".join([f"{fence}text", *map(printable, text.strip("\n").split("\n")), fence])


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> str:
    """The cells are Markdown already. `right` are the columns that hold numbers."""
    rule = ["--:" if index in right else "---" for index in range(len(heads))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, rule, *rows))


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
