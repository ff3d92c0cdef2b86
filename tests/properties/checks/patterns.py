"""Regexes: their readings, trees, alternatives and outlines."""

import re
import warnings
from typing import get_args

import regex
from properties.checks.common import assert_in_order, two_texts

from rulerent.policies.patterns.doubts import doubt
from rulerent.policies.patterns.needles import folded, meeting, needs_of
from rulerent.policies.patterns.outline import outline
from rulerent.project.pattern_lists.entry import Regex
from rulerent.syntax.alternatives.branches import groups_of
from rulerent.syntax.alternatives.spelling import Dialect
from rulerent.syntax.naming import slug
from rulerent.syntax.patterns.readings import read_regex, readings
from rulerent.syntax.patterns.samples import Sampler


def regex_tree(data):
    """The first line is the pattern."""
    pattern, _ = two_texts(data)
    assert slug(pattern)
    for dialect in get_args(Dialect):
        for group in groups_of(pattern, dialect):
            assert_in_order([(branch.start, branch.end) for branch in group.branches], len(pattern))
            assert len(group.branches) == len(group.bars) + 1
    for reading in readings(pattern)[:1]:
        (Sampler(reading).stem or "").encode()


def regex_outline(data):
    """A pattern, and below it texts. The prefilter may rule out no text that the pattern matches."""
    pattern, rest = two_texts(data)
    for dialect in ("re2", "posix", "python"):
        doubt(Regex(pattern), dialect)
        needs = needs_of(outline(Regex(pattern), dialect))
    if not needs or not read_regex(pattern):
        return
    for text in rest.split("\n")[:4]:
        if not meeting(needs, [folded(text)], [0]):
            assert not _matches(pattern, text), "a text that matches is ruled out"


def _matches(pattern, text):
    with warnings.catch_warnings(action="ignore"):
        try:
            # Only `regex` can be given a timeout; `re` has the last word.
            return regex.search(pattern, text, timeout=0.05) and re.search(pattern, text)
        except TimeoutError:
            return False
