"""A readable name for a piece of prose."""

import re
import unicodedata

_WIDEST = 40
_ENOUGH = 400
_NOT_WORDS = re.compile(
    r"^[ \t>]*(?:(?:[-+*]|\d+[.)])[ \t]+(?:\[[ xX]\][ \t])?|(?:```|~~~)[\w+-]*[ \t]*\r?$)"
    r"|\]\([^)\s]*\)?|</?[A-Za-z][\w-]*>(?=\S|$)|\bhttps?://",
    re.MULTILINE,
)
_APOSTROPHE = re.compile(r"(?<=\w)['\u2019](?=\w)")
_ASCII_WORD = re.compile(r"[a-z0-9]+")


def prose_slug(text: str) -> str:
    """From its first words. Markers, numbers of items, emphasis and line wrapping do not change it."""
    plain = _APOSTROPHE.sub("", _NOT_WORDS.sub(" ", text[:_ENOUGH]))
    words = _words(unicodedata.normalize("NFKC", plain).lower()) or ["rule"]
    name = ""
    for word in words:
        longer = f"{name}-{word}" if name else word
        if _width(longer) > _WIDEST:
            # Without spaces a word is a whole clause, and a name that stops short of it says too little.
            return name if _width(name) >= _WIDEST // 2 else _clipped(longer)
        name = longer
    return name


def _clipped(name: str) -> str:
    name = name[:_WIDEST]
    while _width(name) > _WIDEST:
        name = name[:-1]
    return name


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return "".join(sign if _is_in_word(sign) else " " for sign in text).split()


def _is_in_word(sign: str) -> bool:
    # `\w` leaves out the vowel signs of Thai and Indic scripts. The marks from U+FE00 on only style emoji.
    return sign.isalnum() or (sign < "\u2000" and unicodedata.category(sign).startswith("M"))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(sign) == "W" else 1 for sign in text)
