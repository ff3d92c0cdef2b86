"""Where a paragraph falls into sentences. In doubt it does not: too long a rule is still a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rulerent.syntax.words import word_set

_ABBREVIATIONS = word_set("vs cf approx incl excl esp resp fig eq dr mr mrs ms prof st inc ltd bzw ggf vgl")
_BRACKETS = dict(zip(")]\u201d\u00bb\u300d\u300f\uff09", "([\u201c\u00ab\u300c\u300e\uff08", strict=True))
_CLOSERS = rf"""[*_~"'\u2019{re.escape("".join(_BRACKETS))}]*"""
_SPACE = re.compile(r"(?:[ \t\u3000]|[\r\n][ \t]*>?)*")
# Full stops of Latin, Devanagari and Arabic scripts need a space after them; those of CJK do not.
_STOP = re.compile(
    rf"(?:[.!?\u0964\u061f\u06d4]|(?P<tight>[\u3002\uff01\uff1f]+)){_CLOSERS}(?(tight)|(?=\s))"
)
# A sentence may come to stand at the start of a line, so it must not look like the start of a block.
_START = re.compile(
    r"""[*_]{0,3}(?:[^\W\d_]|``?[^`]|["'(\u201c\u00ab\u00bf\u00a1\u300c\u300e\uff08\u2600-\u27bf\U0001f300-\U0001faff])"""
    r"|[*_]{0,3}\[[^\[\]]+\]\(|\d+[^\d.)]"
)
_MARKUP = re.compile(
    r"\\.|(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)|<!--(?:(?!<!--).)*?-->|<[A-Za-z/][^<>]*>"
    rf"""|\*+|_+|~~|["{re.escape("".join([*_BRACKETS, *_BRACKETS.values()]))}]""",
    re.DOTALL,
)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")
_NUMBERING = re.compile(r"(?:\A|[\r\n:])[\s*_>]*\w{1,2}\Z")
_LOOK_BACK = 24


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. The space between two belongs to neither."""
    stops = list(_STOP.finditer(text))
    inside = _inside_markup(text) if stops else bytearray()
    ranges, start = [], 0
    for stop in stops:
        # With no space to part them, only pairing tells the `**` that closes from the one that opens.
        end = inside.find(0, stop.end("tight") if stop["tight"] else stop.end(), stop.end() + 1)
        # In Japanese a sentence goes on after the one that it quotes.
        is_quoted = stop["tight"] and text[end - 1] in _BRACKETS
        space = _SPACE.match(text, end) if end > 0 and not is_quoted else None
        before = text[max(start, stop.start() - _LOOK_BACK) : stop.start()]
        if space and _starts_sentence(text, space.end()) and _ends_sentence(before, stop[0][0]):
            ranges.append((start, end))
            start = space.end()
    return [*ranges, (start, max(start, len(text.rstrip(" \t"))))]


def _starts_sentence(text: str, at: int) -> bool:
    return bool(_START.match(text, at)) and not text[at].islower()


def _ends_sentence(before: str, stop: str) -> bool:
    if not before.strip():
        return False
    if stop != ".":
        return True
    found = _LAST_WORD.search(before)
    word = found[0].lower() if found else ""
    if word in _ABBREVIATIONS or word.endswith(".") or _INITIALS.fullmatch(word):
        return False
    return not (word.isascii() and _NUMBERING.search(before))


def _inside_markup(text: str) -> bytearray:
    """For each index, whether a cut there would part a code span, link, bracket, quotation or emphasis."""
    inside = bytearray(len(text) + 1)
    for start, end in _pairs(text):
        inside[start + 1 : end] = b"\1" * (end - start - 1)
    return inside


def _pairs(text: str) -> Iterator[tuple[int, int]]:
    opened: defaultdict[str, list[int]] = defaultdict(list)
    for found in _MARKUP.finditer(text):
        sign = found[0][0]
        if sign in "\\`<":
            yield found.span()
            continue
        opens, closes = _sides(text, found)
        waiting = opened[_BRACKETS.get(sign, sign)]
        if closes and waiting:
            yield waiting[-len(found[0]) :][0], found.end()
            del waiting[-len(found[0]) :]
        elif opens:
            waiting += [found.start()] * len(found[0])


def _sides(text: str, found: re.Match[str]) -> tuple[bool, bool]:
    """Whether a sign can open a pair, and whether it can close one."""
    sign = found[0][0]
    if sign not in '*_~"':
        return sign not in _BRACKETS, sign in _BRACKETS
    before = text[found.start() - 1 : found.start()] or " "
    after = text[found.end() : found.end() + 1] or " "
    if sign == "_" and before.isalnum() and after.isalnum():
        return False, False
    return not after.isspace(), not before.isspace()
