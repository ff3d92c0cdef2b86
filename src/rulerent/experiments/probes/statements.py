"""A text as the statements that it makes, each reduced to its terms."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from rulerent.experiments.probes.vocabulary import CONDITION, CONTRAST, NEGATION, SMALL_WORDS

_UNSPACED = r"\p{Han}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"(?V1)(?P<unspaced>[{_UNSPACED}]+)|(?P<kana>\p{{Hiragana}}+)|(?P<hangul>\p{{Hangul}}+)"
    rf"|[\w--[_{_UNSPACED}\p{{Hiragana}}\p{{Hangul}}]]+"
)
_END = regex.compile(
    r"(?<!\be\.g|\bi\.e)[.!?;]\**(?:\s+|$)|\u3002"
    r"|\s[\u2014\u2013-]\s|\n\s*(?:[-*+]|\d+\.)\s|\n\n"
)
_MARKER = regex.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+(?:\[[ x]\]\s+)?")
_TOPIC = regex.compile(r"^\W*(?:[\w-]+ ?){1,3}\**:\**\s")
_ASIDE = regex.compile(r"\s\([^()]*\)")
_CODE = regex.compile(r"`[^`]+`")
_LITERAL = regex.compile(r"`[^`]+`|\b\d[\d.]*\b|\.\w+\(\)")
_ENDING = regex.compile(r"(?<=\w{3})(?:ations?|ing|ies|ied|ed|es|ly|en|(?<!s)s|e|y)$")
_PATH = regex.compile(r"(?<![a-z0-9_.-])[a-z0-9_.-]++(?:/[a-z0-9_.-]++){2,}")


@dataclass(frozen=True)
class Statement:
    text: str
    terms: frozenset[str]
    literals: frozenset[str]
    """The terms in code spans, and numbers: what a rule most likely prescribes."""
    is_negative: bool


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")


def units(text: str) -> list[str]:
    """Words in order, small ones too. In a script without spaces, single characters."""
    found: list[str] = []
    for token in _TOKEN.finditer(plain(text)):
        found += list(token[0]) if token["unspaced"] or token["kana"] else [token[0]]
    return found


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _END.split(_MARKER.sub("", plain(text))) if part.strip()]


def statement(text: str) -> Statement:
    literals = frozenset(_terms(" ".join(_LITERAL.findall(text))))
    is_negative = len(NEGATION.findall(_CODE.sub("", text))) % 2 == 1
    return Statement(" ".join(text.split()), frozenset(_terms(text)), literals, is_negative)


def demands(rule: str) -> Iterator[Statement]:
    """What a rule asks for, sentence by sentence, without its topic, asides, conditions and reasons."""
    parts = sentences(_ASIDE.sub("", rule))
    for sentence in parts:
        # Code that stands alone among other text names what the rule is about.
        if parts[1:] and _CODE.fullmatch(sentence):
            continue
        whole = _without(_TOPIC, " ".join(sentence.split()))
        core = _without(CONDITION, whole)
        yield statement(whole)
        yield statement(CONTRAST.split(core)[0] or core)
        # What follows a colon is often a list of examples.
        if ": " in core and len((head := statement(core.partition(": ")[0])).terms) > 2:
            yield head


def _without(part: regex.Pattern[str], text: str) -> str:
    """The text stays whole where the part carries its sense, as in "Never: x" and "only when x"."""
    rest = part.sub("", text)
    loses_negation = part is _TOPIC and NEGATION.findall(rest) != NEGATION.findall(text)
    is_restriction = part is CONDITION and "only" in rest.split()
    return text if loses_negation or is_restriction or len(set(_terms(rest))) < 2 else rest


def _terms(text: str) -> Iterator[str]:
    yield from (path.strip(".") for path in _PATH.findall(text))
    for token in _TOKEN.finditer(_PATH.sub(" ", text)):
        word = token[0]
        if token["unspaced"]:
            yield from (word[start : start + 2] for start in range(len(word) - 1))
        elif token["hangul"]:
            # Particles and endings follow the stem, which mostly has two syllables.
            yield from [word[:2]] if word[1:] else []
        elif not token["kana"] and word not in SMALL_WORDS:
            yield _stem(word)


def _stem(word: str) -> str:
    """English loses its endings. In other languages the first letters have to do."""
    return regex.sub(r"(\p{L})\1$", r"\1", _ENDING.sub("", word))[: 6 if word.isascii() else 5]
