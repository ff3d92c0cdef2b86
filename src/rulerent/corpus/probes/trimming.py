"""Takes from a numbered answer what is no part of it: an echo of its request, a title, a footer."""

import re
import textwrap
from collections.abc import Sequence

from rulerent.corpus.probes.labels import AnswerLabel, unfenced

_BREAK = re.compile(r" {0,3}(?:([-*_=\u2014\u2500])(?: ?\1){2,}|<hr ?/?>)\s*")
_SAYS_ANSWER = re.compile(
    r"\A[\s>]*+(?:[-*] )?[*_]*+(?:answer(?: (?:\d+|n))?|response|a)[*_]*+ ?[:\uff1a](?:[*_]++(?=\s))?\s*",
    re.I,
)
_CLOSING = re.compile(
    r"""[\W_]*+(?:(?:please\ )?let\ me\ know|(?:i\ )?hope\ (?:this|that|these)|feel\ free|happy\ (?:to|coding)
    |if\ you\ (?:need|have|want|would\ like)\ (?:any|more|further)|would\ you\ like|is\ there\ anything
    |(?:all|these|those|each\ of\ the|the\ above)\ (?:\w+\ )?answers|in\ summary|overall,|to\ sum\ up
    |(?:general|final|closing)\ notes?|(?:summary|footer|disclaimer)\W*(?::|$)|end\ of\ (?:the\ )?answers)""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_BLOCK_START = re.compile(r"\s|```|~~~|[-*+] |\d+[.)] |[|>$]")
_QUESTION_HEADS = re.compile(r"question|request|ask|prompt|task|topic", re.IGNORECASE)


def answer_text(label: AnswerLabel, below: Sequence[str], ask: str) -> str:
    if label.style.is_quoted:
        below = [re.sub(r"^ *> ?", "", line) for line in below]
    body = _dedented(below)
    text = f"{label.rest}\n{body}".strip()
    unechoed = without_echo(text, ask)
    if unechoed == text and label.is_title and body.strip() and _is_topic(label.rest, ask):
        unechoed = body
    lines = _SAYS_ANSWER.sub("", unechoed).strip().split("\n")
    while lines and (not lines[-1].strip() or _BREAK.fullmatch(lines[-1])):
        lines.pop()
    return "\n".join(lines)


def row_text(label: AnswerLabel, above: Sequence[str], ask: str) -> str:
    """`above` are the lines before the row, among which is the table's head."""
    rules = [index for index, line in enumerate(above) if index and re.fullmatch(r"[ |:]*-[-| :]*", line)]
    heads = _cells(above[rules[-1] - 1])[1:] if rules else []
    asked = {index for index, head in enumerate(heads) if _QUESTION_HEADS.search(head)}
    cells = [without_echo(cell, ask) for index, cell in enumerate(_cells(label.rest)) if index not in asked]
    return re.sub(r"<br ?/?>", "\n", "\n".join(filter(None, cells))).replace("\\|", "|")


def without_echo(text: str, ask: str) -> str:
    words = r"[\W_]++".join(map(re.escape, re.findall(r"[^\W_]+", ask)))
    ending = r"""(?:[.?!:*_"\u201d`)\u3002\uff1f]++|[ \t]*+(?=\n|\Z))"""
    echo = rf"(?:[\W_]*+(?:q|question|request)\W*?:)?[\W_]*+{words}{ending}(?: +[-\u2013\u2014\u2192]>? )?"
    match = re.match(echo, text, re.IGNORECASE) if words else None
    if match is None:
        return text
    rest = text[match.end() :].strip()
    # The request may end in a code block, whose last signs belong to the echo too.
    tail = re.split(r"[^\W_]", ask)[-1].lstrip(""".?!:*_"`)""").strip()
    return rest.removeprefix(tail).strip()


def without_footer(text: str, others: Sequence[str], *, is_closed: bool) -> str:
    """`others` are the other answers, whose shape shows where this one ends. A closed one ends at a rule."""
    lines = text.split("\n")
    free = list(unfenced(lines))
    breaks = [index for index in free if index and _BREAK.fullmatch(lines[index])]
    if breaks and not _BREAK.fullmatch(lines[0]):
        lines, is_closed = lines[: breaks[0]], True
    starts = [index for index in free if 0 < index < len(lines) and lines[index].strip()]
    if not any(_CLOSING.match(line) for other in others for line in other.split("\n")[1:]):
        lines = lines[: next((index for index in starts if _CLOSING.match(lines[index])), len(lines))]
    paragraphs = [index for index in starts if index < len(lines) and not lines[index - 1].strip()]
    if not is_closed and others and not any(map(_has_paragraphs, others)):
        lines = lines[: next((index for index in paragraphs if _stands_apart(lines, index)), len(lines))]
    return "\n".join(lines).strip().removesuffix(" ---")


def is_break(line: str) -> bool:
    return bool(_BREAK.fullmatch(line))


def _has_paragraphs(text: str) -> bool:
    lines = text.split("\n")
    starts = (index for index in unfenced(lines) if index and lines[index].strip())
    return any(not lines[index - 1].strip() and _stands_apart(lines, index) for index in starts)


def _stands_apart(lines: Sequence[str], index: int) -> bool:
    """Prose that nothing before it announces."""
    before = next((line for line in reversed(lines[:index]) if line.strip()), "")
    return not _BLOCK_START.match(lines[index]) and not before.rstrip("*_ ").endswith(":")


def _dedented(lines: Sequence[str]) -> str:
    """A footer at the margin must not keep the lines above it indented."""
    end = next((index for index, line in enumerate(lines) if line[:1].strip()), len(lines))
    return "\n".join([*textwrap.dedent("\n".join(lines[:end])).split("\n")[:end], *lines[end:]])


def _is_topic(title: str, ask: str) -> bool:
    """A title that only names the request. Where the request offers a choice, such words may answer it."""
    known = {word[:3] for word in re.findall(r"\w+", f"{ask} a an the for of to".lower())}
    words = re.findall(r"\w+", title.lower())
    return " or " not in ask and all(word[:3] in known for word in words)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]
