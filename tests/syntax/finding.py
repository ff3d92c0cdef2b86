from textwrap import dedent

from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile


def read(name, source, **options):
    content = source if isinstance(source, bytes) else dedent(source).lstrip("\n").encode()
    return RuleFile(name, content, Namer(), **options)


def ids(name, source, **options):
    return [rule.id for rule in read(name, source, **options).rules]


def without(name, source, *removed):
    file = read(name, source)
    rules = [rule for rule in file.rules if rule.id in removed]
    assert len(rules) == len(removed), [rule.id for rule in file.rules]
    return file.without(rules).decode()


def directions(name, source):
    return {rule.id: rule.direction for rule in read(name, source).rules}


def kins(name, source):
    """The ids of the rules, in the groups that screening may remove together."""
    groups = {}
    for rule in read(name, source).rules:
        groups.setdefault(rule.kin, []).append(rule.id)
    return list(groups.values())
