"""Rules that a script states as control flow: `if` blocks, `test && action` lines and `case` arms."""

from typing import NamedTuple

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.effect import Effect
from rulerent.syntax.naming import slug
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.arms import arm_sites
from rulerent.syntax.shell.blocks import Blocks
from rulerent.syntax.shell.clauses import Clause
from rulerent.syntax.shell.conditions import sought
from rulerent.syntax.shell.script import MARK, Script
from rulerent.syntax.shell.terms import Term, terms_of
from rulerent.syntax.site import Edit, Site, Watch
from rulerent.syntax.sought import Sought, patterns_of
from rulerent.syntax.trees import children, span, text


class Test(NamedTuple):
    term: Term
    found: Sought
    absent: bool
    """It works towards the action when its pattern is absent."""


class Branches:
    def __init__(self, script: Script, blocks: Blocks, eager: bool) -> None:
        self._script, self._blocks, self._eager = script, blocks, eager

    def sites(self) -> list[Site]:
        sites = []
        # Backwards, so that each branch is judged after those inside it and those that follow it.
        for node in reversed(self._script.nodes):
            found = self._sites_at(node)
            self._blocks.taken.add(found)
            sites += found
        return sites

    def _sites_at(self, node: Node) -> list[Site]:
        if (clause := self._blocks.clauses.get(node.id)) and clause.terms:
            effect = self._blocks.effect(clause.body, clause.otherwise)
            tests = self._tests(clause.terms, clause.on_failure)
            return self._clause(clause, tests, effect) if effect else self._around_rules(clause, tests)
        if node.type == "case_item" and node.parent:
            return arm_sites(self._script, self._blocks, node.parent, node)
        return self._predicate(node) if node.type == "function_definition" else []

    def _tests(self, terms: list[Term], on_failure: bool = False) -> list[Test]:
        return [Test(term, sought(self._script, term), term.negated != on_failure) for term in terms]

    def _clause(self, clause: Clause, tests: list[Test], effect: Effect) -> list[Site]:
        exceptions = [] if clause.on_failure else _exceptions(tests)
        if holding := [test for test in tests if self._blocks.term_holds(test.term)]:
            narrowing = exceptions if not all(test.absent for test in holding) else []
            own = [test for test in tests if not (test.absent and effect.skips) or test in narrowing]
            return self._each(own, effect.direction)
        holds_rules = self._blocks.holds(clause.body)
        telling = (test for test in tests if test.found.strong or not test.absent)
        if not (self._eager or any(test.found.makes_rule(effect, holds_rules) for test in telling)):
            return []
        if apart := self._apart(tests, exceptions, effect.direction):
            return apart

        # `grep -q rm || exit 0` lets through what does not match. Taken out, it would flag everything.
        strong = [test for test in tests if test.found.strong]
        is_gate = effect.skips and bool(strong) and all(test.absent for test in strong)
        if is_gate and self._only_gates(clause, strong):
            return []
        direction = effect.direction.opposite if is_gate else effect.direction
        site = self._forced(clause.condition, clause.on_failure != is_gate, tests, direction)
        body = Span(clause.condition.end, span(clause.body[-1]).end if clause.body else clause.condition.end)
        end = span(clause.node).end if clause.is_lone_if else body.end
        site.span = Span(clause.node.start_byte, body.start if self._blocks.taken.touches(body) else end)
        if any(test.absent for test in tests):
            site.dead = None
        return [site]

    def _only_gates(self, clause: Clause, tests: list[Test]) -> bool:
        # `[ -z "$TARGET" ] && exit 0` says that there is nothing to judge, unless a verdict follows at once.
        if all(test.found.by_variable for test in tests) and not clause.otherwise:
            return not self._blocks.stands_before_verdict(clause.node) or self._stands_before_rules(clause)
        return self._stands_before_rules(clause)

    def _stands_before_rules(self, clause: Clause) -> bool:
        end = span(clause.body[-1]).end if clause.body else clause.condition.end
        return self._blocks.stands_before_rules(clause.node, end)

    def _around_rules(self, clause: Clause, tests: list[Test]) -> list[Site]:
        """`if ! grep -q -- --dry-run; then` is an exception to all the rules within."""
        if not clause.is_lone_if or not self._blocks.holds(clause.body):
            return []
        return self._each(
            [test for test in _exceptions(tests) if not test.found.by_variable], Direction.UNCLEAR
        )

    def _apart(self, tests: list[Test], exceptions: list[Test], direction: Direction) -> list[Site]:
        """`grep -q rm && ! grep -q build` is a detector and its exception: two rules."""
        rest = [test for test in tests if test.found.strong and test not in exceptions]
        if not rest and any(test.found.borrowed and not test.absent for test in tests):
            return self._each(exceptions, direction)
        if not exceptions or not rest:
            return []
        if any(test.term.operator == "||" for test in tests):
            return self._each(tests, direction)
        return [self._forced_term(rest, direction), *self._each(exceptions, direction)]

    def _each(self, tests: list[Test], direction: Direction) -> list[Site]:
        """Each term that has a pattern of its own, as a rule."""
        return [
            self._forced_term([test], direction.opposite if test.absent else direction)
            for test in tests
            if test.found.strong and not self._blocks.term_holds(test.term)
        ]

    def _predicate(self, function: Node) -> list[Site]:
        """A function whose answer is that of its last command: `is_bad() { grep -q ... ; }`."""
        name = text(function.child_by_field_name("name"))
        body = children(function.child_by_field_name("body"))
        ways = self._script.function_ways(name)
        if not body or not ways or body[-1].id in self._blocks.clauses or self._blocks.holds(body[-1:]):
            return []
        if body[-1].type.endswith("_statement") and body[-1].type != "redirected_statement":
            return []
        tests = self._tests(terms_of(nodes.chain(body[-1])))
        strong = [test.absent for test in tests if test.found.strong]
        if not strong:
            return []
        direction = words.agreed(ways)
        sites = self._apart(tests, _exceptions(tests), direction) or [
            self._forced(span(body[-1]), all(strong), tests, direction.opposite if all(strong) else direction)
        ]
        sites[0].name = None if self._blocks.holds(body) else name
        return sites

    def _forced_term(self, tests: list[Test], direction: Direction) -> Site:
        """Makes the first of the terms act as if its pattern were absent."""
        term = tests[0].term
        site = self._forced(term.span, term.negated, tests, direction)
        if term.in_brackets:
            # No command can stand within `[[ ]]`, but a substitution can, and it gives an empty word.
            site.disable = (Edit(*term.span, "-n true" if term.negated else "-z false"),)
            site.watch = Watch(term.span, "( ( ", f' ) {"|| -n" if term.negated else "&& -z"} "$({MARK})" )')
        return site

    def _forced(self, condition: Span, truth: bool, tests: list[Test], direction: Direction) -> Site:
        patterns = patterns_of([test.found for test in tests])
        marking = f"; }} || {{ {MARK}; false; }}; }}" if truth else f"; }} && {MARK}; }}"
        return Site(
            condition,
            "branch",
            name=None if patterns else slug(self._script.text(condition).strip("[]")),
            scopes=nodes.scopes_of(tests[0].term.link.parts[0]),
            patterns=patterns,
            direction=direction,
            disable=(Edit(*condition, "true" if truth else "false"),),
            watch=Watch(condition, "{ { ", marking),
            dead=_why_dead(tests) if len(patterns) == 1 else None,
        )


def _exceptions(tests: list[Test]) -> list[Test]:
    """The terms that can stop the whole condition by finding their pattern."""
    return [
        test
        for index, test in enumerate(tests)
        if test.found.strong and test.absent and all(one.term.operator != "||" for one in tests[index:])
    ]


def _why_dead(tests: list[Test]) -> str | None:
    """A grep that always fails kills a condition, unless another term can stand in for it."""
    has_other_way = any(test.term.operator == "||" for test in tests[1:])
    return None if has_other_way else next((test.found.dead for test in tests if test.found.dead), None)
