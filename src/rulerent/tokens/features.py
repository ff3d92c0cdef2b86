"""What in a text costs tokens. The counts of a whole are the sums of those of its lines."""

import re
from collections import Counter
from functools import cache

Features = dict[str, int]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENGLISH = (
    "the of and to in is for with that on are be or it not this by use when you your if from at an as"
    " all can should must will have what which before never always only each"
)
_COMMON = frozenset(_ENGLISH.split())
_RUNS = {
    "digits": re.compile(r"[0-9]{1,3}"),
    "signs": re.compile(r"[!-/:-@\[-`{-~]+"),
    # A run of one sign, such as a ruler, is a few tokens however long it is.
    "sign": re.compile(r"([!-/:-@\[-`{-~])\1{0,15}"),
    "line-ends": re.compile(r"[\r\n]{1,8}"),
    "indents": re.compile(r"[ \t]{2,32}|\t"),
}
_DIGIT = re.compile(r"[0-9]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SHORT_WORD = 6
_LONG_WORD = 16

# The first code point of each range, the feature that it counts for, and so up to the next.
_RANGES = (
    (0x80, "symbol"),
    (0xC0, "accent"),
    (0x370, "greek"),
    (0x400, "cyrillic"),
    (0x530, "other"),
    (0x590, "hebrew"),
    (0x600, "arabic"),
    (0x700, "other"),
    (0x900, "devanagari"),
    (0x980, "indic"),
    (0xE00, "thai"),
    (0xE80, "other"),
    (0x1E00, "accent"),
    (0x1F00, "greek"),
    (0x2000, "symbol"),
    (0x2500, "box"),
    (0x2600, "emoji"),
    (0x2C00, "other"),
    (0x3000, "wide-sign"),
    (0x3040, "kana"),
    (0x3100, "other"),
    (0x4E00, "han"),
    (0xA000, "other"),
    (0xAC00, "hangul"),
    (0xD800, "other"),
    (0xFE00, "emoji"),
    (0xFE10, "other"),
    (0xFF00, "wide-sign"),
    (0xFFF0, "other"),
    (0x1F000, "emoji"),
    (0x1FB00, "other"),
)
_SCRIPTS = {
    **dict.fromkeys(("han", "kana", "wide-sign"), "cjk"),
    **dict.fromkeys(("emoji", "box", "symbol"), "emoji"),
    "devanagari": "indic",
    **{name: name for name in ("hangul", "thai", "cyrillic", "greek", "hebrew", "arabic", "indic", "other")},
}


def script_of(feature: str) -> str:
    """Features of one script err together, and so share a band."""
    return _SCRIPTS.get(feature, "latin")


def features_of(text: str) -> Features:
    counts = Counter({name: len(run.findall(text)) for name, run in _RUNS.items()})
    counts["digit"] = len(_DIGIT.findall(text))
    for word, times in Counter(_WORD.findall(text)).items():
        _count_word(counts, word, times)
    if not text.isascii():
        for sign, times in Counter("".join(_NOT_ASCII.findall(text))).items():
            counts[_feature_of(sign)] += times
    return {name: number for name, number in counts.items() if number}


def _count_word(counts: Counter[str], word: str, times: int) -> None:
    lower = word.lower()
    if lower in _COMMON:
        counts["common-word"] += times
        return
    counts["word"] += times
    counts["late-letter"] += times * max(0, min(len(word), _LONG_WORD) - _SHORT_WORD)
    counts["run-on-letter"] += times * max(0, len(word) - _LONG_WORD)
    if word.isupper():
        counts["capital"] += times * len(word)
    # Vocabularies favour English, where these are rare.
    counts["open-ending"] += times * (lower[-1] in "aiou")
    counts["rare-letter"] += times * sum(map(lower.count, "jkz"))


@cache
def _feature_of(sign: str) -> str:
    return next(name for first, name in reversed(_RANGES) if ord(sign) >= first)
