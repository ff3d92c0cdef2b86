"""What every removal of prose rules must leave true."""

import re
from itertools import pairwise

from rulerent.syntax.prose import split_prose, without
from rulerent.syntax.prose.front_matter import front_matter

_PATCH = r"(?:<!-- -->|[ \t\r\n])*"
_MARKERS = re.compile(r"(?m)(?:^|(?<=\r))\ufeff?[ \t]*(?:[-+*>]|\d+[.)])(?!\S)|\[[ x]\]|<!-- -->|[\s\ufeff]")


def check_removal(text, rules, going):
    data = text.encode()
    assert all(data[slice(*rule.span)].decode() == rule.text for rule in rules)
    assert all(one.span.end <= other.span.start for one, other in pairwise(rules))
    assert len({rule.id for rule in rules}) == len(rules)
    result = without(text, going)
    if not going:
        assert result == text
        return
    by = going[0].grain
    staying = [rule for rule in rules if rule not in going]
    assert [_reading(rule) for rule in split_prose(result, by)] == [_reading(rule) for rule in staying]
    assert front_matter(result) == front_matter(text)
    ends = [0, *(end for rule in going for end in rule.span), len(data)]
    rest = [data[start:end].decode() for start, end in zip(ends[::2], ends[1::2], strict=True)]
    if by == "sentence":
        assert _MARKERS.sub("", result) == _MARKERS.sub("", " ".join(rest))
    else:
        # A rule takes its own line ending along, and no other byte.
        rest[1:] = [re.sub(r"\A(\r\n|\r|\n)", "", part) for part in rest[1:]]
        _check_only_patches_between(rest, result)


def _check_only_patches_between(parts, result):
    assert result.startswith(parts[0])
    assert result.endswith(parts[-1])
    at = 0
    for part in parts:
        found = result.index(part, at)
        assert re.fullmatch(_PATCH, result[at:found])
        at = found + len(part)
    assert re.fullmatch(_PATCH, result[at:])


def _reading(rule):
    return rule.kind, rule.text, rule.sections
