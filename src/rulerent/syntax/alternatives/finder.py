"""Which strings of a rule are its patterns. Its message may hold a bar too."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property

from tree_sitter import Node

from rulerent.core.rule import Rule
from rulerent.syntax import words
from rulerent.syntax.alternatives.code import code_spellings
from rulerent.syntax.alternatives.data import data_spellings
from rulerent.syntax.alternatives.pattern import Pattern
from rulerent.syntax.alternatives.shell import shell_spellings
from rulerent.syntax.alternatives.spelling import Dialect, Spelling, spelt
from rulerent.syntax.languages import LINES
from rulerent.syntax.patterns.readings import HOLE
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.trees import parse


class PatternFinder:
    def __init__(self, file: RuleFile, dialect: Dialect | None = None) -> None:
        """`dialect` is given where the policy says that every pattern is a regex of it."""
        self._file, self._dialect = file, dialect

    def patterns(self, rule: Rule) -> list[Pattern]:
        """Those with alternatives. A string that may be of two dialects comes once for each."""
        if "|" not in rule.text:
            return []
        spellings = list(_chosen(rule, self._spellings(rule)))
        if self._dialect:
            spellings = [replace(one, dialects=(self._dialect,), certain=True) for one in spellings]
        found = (
            Pattern(self._file.path, self._file.source, spelling, dialect)
            for spelling in spellings
            for dialect in spelling.dialects
        )
        return [pattern for pattern in found if pattern.parts]

    def _spellings(self, rule: Rule) -> Iterable[Spelling]:
        language, source = self._file.language, self._file.source
        if language is LINES:
            return [Spelling(spelt(source, rule.span), ("perl", "basic"))]
        if language is None or self._root is None:
            return []
        if language.is_data:
            return data_spellings(source, self._root, rule.span)
        if language.grammar == "bash":
            return shell_spellings(source, self._root, rule.span)
        return code_spellings(source, self._root, rule.span, is_python=language.grammar == "python")

    @cached_property
    def _root(self) -> Node | None:
        language = self._file.language
        return parse(language.grammar, self._file.source) if language and language.grammar else None


def _chosen(rule: Rule, spellings: Iterable[Spelling]) -> Iterator[Spelling]:
    unclaimed = [pattern for pattern in rule.patterns if "|" in pattern]
    for whole in spellings:
        inside = [char for char in whole.chars if rule.span.start <= char.start and char.end <= rule.span.end]
        spelling = replace(whole, chars=inside)
        if "|" not in spelling.text:
            continue
        if spelling.dialects == ("glob",):
            if _is_own_label(rule, spelling):
                yield spelling
        elif spelling.certain:
            if not rule.patterns or any(_spells(spelling, pattern) for pattern in rule.patterns):
                yield spelling
        elif rule.shape == "line" or len(inside) < len(whole.chars) or "\n" in spelling.text.strip():
            yield from _claim(spelling, unclaimed) or _fields(spelling, unclaimed)
        else:
            yield from _claim(spelling, unclaimed)


def _is_own_label(rule: Rule, label: Spelling) -> bool:
    """And not that of a `case` within the rule's action."""
    own = {_outline(pattern) for pattern in rule.patterns}
    return not own or any(_outline(glob) in own for glob in (label.text, *label.text.split("|")))


def _claim(spelling: Spelling, unclaimed: list[str]) -> list[Spelling]:
    """Each pattern is claimed once, so that a message which repeats it is left alone."""
    is_table_row = "\t" in spelling.text and any("\t" in pattern for pattern in unclaimed)
    pattern = next((one for one in unclaimed if _spells(spelling, one) and not is_table_row), None)
    if pattern is None:
        return []
    unclaimed.remove(pattern)
    return [spelling]


def _fields(spelling: Spelling, patterns: list[str]) -> Iterator[Spelling]:
    """The patterns within lines that also hold a name, a decision or a message."""
    messages = {field for row in patterns for field in row.split("\t")[1:] if words.looks_like_prose(field)}
    for pattern in dict.fromkeys(patterns):
        start = spelling.text.find(pattern)
        if start >= 0 and "\t" not in pattern and pattern not in messages:
            yield replace(spelling, chars=spelling.chars[start : start + len(pattern)])


def _spells(spelling: Spelling, pattern: str) -> bool:
    return fnmatchcase(_outline(pattern), "*".join(map(_outline, spelling.text.split(HOLE))))


def _outline(text: str) -> str:
    """What stays of a pattern however its quoting and escapes are read."""
    text = re.sub(r"\\+(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})", "", text)
    return re.sub(r"\\+[abfnrtv]|[^A-Za-z0-9|]", "", text).strip("|")
