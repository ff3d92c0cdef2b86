"""Guesses which rules act on a case. A guess chooses what to try first; only a removal gives a verdict."""

import fnmatch
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

import regex

from rulerent.core.case import Case, Input, strings_in
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.control import Control

_SECONDS_A_MATCH = 0.25
_MOST_PARTS = 20
_OPERATORS = regex.compile(r"&&|\|\||[;|&()`]|\$\(")
_WRAPPERS = regex.compile(r"^(?:(?:sudo|env|command|time|nohup|exec|xargs|\w+=\S*)\s+)*(?:/\S*/)?")
_HOLE = regex.compile(r"\$\{[^}]*\}|(?<!\\)\$[A-Za-z_]\w*|(?<!\\[pPNu])\{[A-Za-z_][\w.]*\}|%s")


class Suspects:
    def __init__(
        self, rules: Sequence[Rule], control: Control, placeholders: Placeholders, traced: bool
    ) -> None:
        self._rules, self._control, self._placeholders, self._traced = rules, control, placeholders, traced
        matchers = [(rule, one) for rule in rules for pattern in rule.patterns for one in _matchers(pattern)]
        self._matching_text = cache(lambda text: [rule for rule, matches in matchers if matches(text)])
        self._matching: dict[Case, list[Rule]] = {}
        self._of: dict[Case, list[Rule]] = {}
        self._order = {rule: place for place, rule in enumerate(rules)}

    def matching(self, case: Case) -> list[Rule]:
        """The rules with a pattern that seems to match the input."""
        if case not in self._matching:
            texts = _readings(self._placeholders.fill(case.input))
            found = set[Rule]().union(*map(self._matching_text, texts))
            self._matching[case] = sorted(found, key=self._order.__getitem__)
        return self._matching[case]

    def is_seen_to_fire(self, case: Case, rule: Rule) -> bool:
        """More than a guess: its branch was entered, or its pattern matches the input letter for letter."""
        if self.is_traced(rule):
            return rule.mark in self._control.outcomes[case].marks
        texts = list(strings_in(self._placeholders.fill(case.input)))
        matchers = (matcher for pattern in rule.patterns for matcher in _matchers(pattern, any_case=False))
        return any(matches(text) for matches in matchers for text in texts)

    def is_traced(self, rule: Rule) -> bool:
        return self._traced and rule.mark is not None

    def of(self, case: Case) -> list[Rule]:
        """The rules that may decide the case as things stand. A traced rule that was not entered cannot."""
        if case not in self._of:
            self._of[case] = self._find(case)
        return self._of[case]

    def _find(self, case: Case) -> list[Rule]:
        outcome = self._control.outcomes[case]
        matching = set(self.matching(case))
        named = set(regex.findall(r"[\w-]+", outcome.output)) - {
            word for text in strings_in(case.input) for word in regex.findall(r"[\w-]+", text)
        }
        return [
            rule
            for rule in self._rules
            if (
                rule.mark in outcome.marks
                if self.is_traced(rule)
                else rule in matching or (rule.id in named and len(rule.id) > 3)
            )
        ]

    def likely(self, case: Case) -> list[Rule]:
        """Those, and the rules that may act once others are gone."""
        return sorted({*self.of(case), *self.matching(case)}, key=self._order.__getitem__)


def _readings(payload: Input) -> set[str]:
    """The input's strings, as they are and as hooks commonly normalise them."""
    texts = set(strings_in(payload))
    for text in list(texts):
        visible = "".join(
            char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf"
        )
        texts |= {" ".join(visible.split()), " ".join(regex.sub(r"""["'\\]""", "", visible).split())}
        # Hooks take a command line apart before they try a pattern that is anchored to its start.
        for part in _OPERATORS.split(text)[:_MOST_PARTS]:
            texts |= {part.strip(), _WRAPPERS.sub("", part.strip())}
        if not regex.search(r"\s", text):
            texts.add(text.rpartition("/")[2])
    return texts - {""}


def _matchers(pattern: str, any_case: bool = True) -> list[Callable[[str], bool]]:
    """The pattern as a literal, a regex and a glob, as far as it could be each."""
    if not pattern.strip():
        return []
    flags = regex.MULTILINE | (regex.IGNORECASE if any_case else 0)
    sources = []
    is_glob = (
        "*" in pattern
        and not regex.search(r"\\|[\])]\*|\.\*.*[(|+]|[(|^$]", pattern)
        and ".*" not in pattern.removesuffix(".*")
    )
    if is_glob:
        sources.append(r"(?:^|[\s/=\"'])" + fnmatch.translate(pattern)[:-2] + r"(?:$|[\s\"'])")
    if regex.search(r"[\\^$|(\[{+?]|.\*", pattern):
        source = _HOLE.sub(".*", pattern).replace(r"\<", r"\b").replace(r"\>", r"\b")
        sources += (
            [source, regex.sub(r"\\([|()+?{}])", r"\1", source)]
            if regex.search(r"\w\\\|\w", source)
            else [source]
        )
    compiled = []
    for source in sources:
        with suppress(regex.error, ValueError, OverflowError, RecursionError):
            compiled.append(regex.compile(source, flags))
    return [_as_whole_words(pattern, flags), *map(_within_time, compiled)]


def _as_whole_words(literal: str, flags: int) -> Callable[[str], bool]:
    """Most patterns are in no text, so theirs is never compiled."""
    lower = literal.lower() if literal.isascii() else ""

    def matches(text: str) -> bool:
        if text.isascii() and lower not in text.lower():
            return False
        before = r"(?<!\w)" if regex.match(r"\w", literal) else ""
        after = r"(?!\w)" if regex.search(r"\w$", literal) else ""
        return bool(regex.search(before + regex.escape(literal) + after, text, flags))

    return matches


def _within_time(pattern: "regex.Pattern[str]") -> Callable[[str], bool]:
    def matches(text: str) -> bool:
        try:
            return bool(pattern.search(text, concurrent=False, timeout=_SECONDS_A_MATCH))
        except TimeoutError:
            return True

    return matches
