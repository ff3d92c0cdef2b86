"""Instruction files: their rules, front matter, comments and imports."""

from contextlib import suppress

from properties.checks.common import as_text, assert_in_order, assert_is_line, some

from rulerent.agents.loading.header import read_header
from rulerent.agents.loading.markup import comments, mentions
from rulerent.core.errors import MeasurementError
from rulerent.syntax.prose import split_prose, without
from rulerent.syntax.prose.front_matter import front_matter


def prose(data):
    text = as_text(data)
    encoded = text.encode()
    grain = ("rule", "sentence", "section")[len(data) % 3]
    rules = split_prose(text, grain)
    assert_in_order([rule.span for rule in rules], len(encoded))
    assert all(encoded[slice(*rule.span)].decode() == rule.text for rule in rules)
    assert len({rule.id for rule in rules}) == len(rules), "two rules have one id"
    for gone in some(rules, data, 2):
        with suppress(MeasurementError):
            left = split_prose(without(text, [gone]), grain)
            assert [rule.text for rule in left] == [rule.text for rule in rules if rule is not gone]


def loading(data):
    text = as_text(data)
    if matter := front_matter(text):
        assert matter.source in text[: matter.end]
    for loose in (False, True):
        header = read_header(text, loose=loose)
        assert text.startswith(header.source)
        for key in ("paths", "globs", "description"):
            header.globs(key), header.is_on(key)
            assert_in_order(list(filter(None, [header.span(key)])), header.end)
    assert_in_order([(one.start, one.end) for one in comments(text, header.end)], len(text))
    for mention in mentions(text, header.end):
        assert_is_line(mention.line, text)
