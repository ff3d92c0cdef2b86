"""Proves that a predicate gives the same for every reply, where that can be done simply."""

import re
from itertools import product

from rulerent.core.probe import Predicate
from rulerent.corpus.probes.bounds import Bounds
from rulerent.corpus.probes.logic import AllOf, AnyOf, Not, leaves
from rulerent.corpus.probes.text_tests import Finds, Length
from rulerent.corpus.probes.work_tests import Called, Changed, CheckExits

_MOST_TESTS = 10
_LOOKS_AROUND = re.compile(r"\(\?<?[=!(]|\\[bBmMG]|\(\*")
_MATCHES_ANYTHING = (".", ".+", r"\S", r"\S+", r"[\s\S]", r"[\s\S]+", "^.", "^.+")


def constant_value(predicate: Predicate) -> bool | None:
    """None if it may vary. Its tests are taken as independent, except where one plainly implies another."""
    tests = list(dict.fromkeys(leaves(predicate)))
    if len(tests) > _MOST_TESTS:
        return None
    implied = [(first, then) for first in tests for then in tests if _implies(first, then)]
    exclusive = [(first, then) for first in tests for then in tests if _excludes(first, then)]
    results = set()
    for values in product(*((True,) if _always_holds(test) else (True, False) for test in tests)):
        world = dict(zip(tests, values, strict=True))
        if any(world[first] and not world[then] for first, then in implied):
            continue
        if not any(world[first] and world[then] for first, then in exclusive):
            results.add(_value(predicate, world))
    return results.pop() if len(results) == 1 else None


def _value(predicate: Predicate, world: dict[Predicate, bool]) -> bool:
    match predicate:
        case AllOf(parts):
            return all(_value(part, world) for part in parts)
        case AnyOf(parts):
            return any(_value(part, world) for part in parts)
        case Not(part):
            return not _value(part, world)
    return world[predicate]


def _always_holds(test: Predicate) -> bool:
    if isinstance(test, Finds | Length | Called | Changed) and test.bounds == Bounds(0):
        return True
    if not isinstance(test, Finds) or test.bounds != Bounds() or test.pattern.kind != "regex":
        return False
    source = test.pattern.source
    if source in _MATCHES_ANYTHING:
        return True
    # What matches the empty text with no more than one anchor matches at one end of any text.
    is_pinned = ("^" in source or r"\A" in source) and bool(re.search(r"\$|\\[Zz]", source))
    return not is_pinned and not _LOOKS_AROUND.search(source) and test.pattern.starts("") == [0]


def _implies(first: Predicate, then: Predicate) -> bool:
    """A reply that holds "pnpm install" holds "npm install" too."""
    if not isinstance(first, Finds) or not isinstance(then, Finds) or then.bounds != Bounds():
        return False
    is_literal = first.pattern.kind != "regex" or not re.search(r"[^\w -]", first.pattern.source)
    is_loose = then.pattern.kind == "contains" or (
        then.pattern.kind == "regex" and not re.search(r"[^\w -]", then.pattern.source)
    )
    is_as_strict = set(first.pattern.flags) <= set(then.pattern.flags) and not then.pattern.verbatim
    if not (is_literal and is_loose and is_as_strict and first.bounds.least):
        return False
    return then.pattern.starts(first.pattern.source) != []


def _excludes(first: Predicate, then: Predicate) -> bool:
    if isinstance(first, CheckExits) and isinstance(then, CheckExits):
        return first.status != then.status
    if isinstance(first, Length) and isinstance(then, Length) and first.unit == then.unit:
        return first.bounds.most is not None and first.bounds.most < then.bounds.least
    return False
