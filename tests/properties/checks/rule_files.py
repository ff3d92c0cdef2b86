"""Rule finding and removal, in each language."""

import re
from contextlib import suppress

from properties.checks.common import as_text, assert_in_order, assert_is_line, some

from rulerent.core.errors import InputError
from rulerent.project.pattern_lists.file import PatternFile
from rulerent.syntax.alternatives.finder import PatternFinder
from rulerent.syntax.naming import Namer
from rulerent.syntax.patterns.context import Context
from rulerent.syntax.rule_file import RuleFile


def rule_file(name, data):
    with suppress(InputError):
        check_rules(PatternFile(name, data, Namer(), None, False), data)
    file = RuleFile(name, data, Namer())
    check_rules(file, data)
    finder, context = PatternFinder(file), Context(file)
    for rule in some(file.rules, data):
        context.around(rule)
        for pattern in finder.patterns(rule):
            for part in pattern.parts[:3]:
                assert rule.span.start <= part.off.at <= rule.span.end, "a part lies outside its rule"
                assert_is_line(part.line, as_text(file.source))
                pattern.refusal(part)


def assert_only_it_went(file, rule):
    if file.path.endswith(".toml") and any(edit.start > rule.span.end for edit in file._sites[rule].disable):
        return  # A sub-table of its own stands further down.
    before, after = file.source[: rule.span.start], file.source[rule.span.end :]
    left = _without_glue(file.decode(file.without([rule])))
    assert _without_glue(as_text(before)) in left, "something before the rule changed"
    assert left.endswith(_without_glue(as_text(after))), "something after the rule changed"


def _without_glue(text):
    """Without what may part a rule from its neighbours, or mark a collection as empty."""
    return re.sub(r"[\s,:;|\\()\[\]{}]|set", "", text)


def check_rules(file, data):
    assert_in_order([rule.span for rule in file.rules], len(file.source))
    assert len({rule.id for rule in file.rules}) == len(file.rules), "two rules have one id"
    assert file.without([]) == data
    for rule in some(file.rules, data):
        assert re.fullmatch(rb"\S(.*\S)?", rule.id.encode())
        error = file.syntax_error(rule)
        # A list with a pattern that is not known is refused later.
        is_known = not (isinstance(file, PatternFile) and file.entries[rule].unknown)
        is_out = file.without([rule]) != data or "rulerent_removed" in rule.text
        assert is_out or not is_known, "nothing is taken out"
        if rule.shape not in ("region", "file") and is_known and not file.warnings:
            assert_only_it_went(file, rule)
            # Where the language's own parser is at hand.
            assert not (error and file.language.checker and not file.language.syntax_error(file.source)), (
                error
            )
    file.without(file.rules, watch_handlers=True, watch_rules=True)
