"""Rules that a program states as control flow: branches that decide, and tests that a function returns."""

from typing import NamedTuple

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.code import logic, nodes
from rulerent.syntax.code.arms import arm_sites
from rulerent.syntax.code.blocks import Blocks
from rulerent.syntax.code.conditions import is_test, sought
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.forks import Fork, as_branch, as_choice
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.code.nodes import field
from rulerent.syntax.effect import Effect
from rulerent.syntax.naming import slug
from rulerent.syntax.site import Edit, Site
from rulerent.syntax.sought import Sought, patterns_of
from rulerent.syntax.trees import children, span, text


class Term(NamedTuple):
    """One operand of a condition."""

    node: Node
    found: Sought
    absent: bool
    """It works towards the branch when its pattern is absent."""


class Branches:
    def __init__(self, flow: Flow, frontend: Frontend, blocks: Blocks, eager: bool) -> None:
        self._flow, self._frontend, self._blocks, self._eager = flow, frontend, blocks, eager

    def sites(self) -> list[Site]:
        sites = []
        # Backwards, so that each branch is judged after those inside it and those that follow it.
        for node in reversed(self._flow.nodes):
            found = self._sites_at(node)
            self._blocks.taken.add(found)
            sites += found
        return sites

    def _sites_at(self, node: Node) -> list[Site]:
        if branch := as_branch(node):
            effect = self._blocks.effect([branch.body], branch.otherwise)
            if effect is None and not text(branch.body).strip("{} \t\r\n"):
                effect = Effect(Direction.ALLOW, skips=True)
            return self._fork(branch, effect) if effect else self._around_rules(branch)
        if choice := as_choice(node):
            effect = self._flow.effects.of_choice(choice)
            return self._fork(choice, effect) if effect and not self._blocks.holds(choice.body) else []
        if node.type == "return_statement" and children(node):
            return self._predicate(node, children(node)[0])
        if node.type in ("arrow_function", "lambda") and (body := field(node, "body")):
            return self._predicate(body, body)
        arms = self._frontend.arms(node)
        return [site for arm in arms for site in arm_sites(self._flow, self._frontend, self._blocks, arm)]

    def _terms(self, condition: Node, negated: bool = False, depth: int = 2) -> list[Term]:
        return [
            Term(node, found := sought(self._flow, self._frontend, node, depth), under_not != found.negative)
            for node, under_not in logic.terms(condition, negated)
        ]

    def _fork(self, fork: Fork, effect: Effect) -> list[Site]:
        condition = nodes.unwrap(fork.condition)
        terms = self._terms(condition, fork.on_failure)
        if self._blocks.holds(condition):
            is_exit = effect.skips and all(one.absent for one in terms if self._blocks.holds(one.node))
            is_exit |= effect.skips and len(logic.conjuncts(condition)) == 1
            return self._each([one for one in terms if not (one.absent and is_exit)], effect.direction)
        strong = [one.absent for one in terms if one.found.strong]
        holds_rules = self._blocks.holds(fork.body)
        telling = (one for one in terms if one.found.strong or not one.absent)
        if not (self._eager or any(one.found.makes_rule(effect, holds_rules) for one in telling)):
            return []
        if not fork.on_failure and (apart := self._apart(condition, terms, effect.direction)):
            return apart

        # `if "rm" not in command: return` passes what does not match. Made false, it would flag everything.
        is_gate = effect.skips and bool(strong) and all(strong)
        if is_gate and self._blocks.stands_before_rules(fork.node):
            return []
        direction = effect.direction.opposite if is_gate else effect.direction
        site = self._forced(condition, is_gate != fork.on_failure, terms, direction)
        if not self._blocks.taken.touches(span(fork.body)):
            start = min(fork.node.start_byte, fork.body.start_byte)
            site.span = Span(start, max(span(fork.condition).end, span(fork.body).end))
        elif fork.node.type in nodes.BRANCHES:
            site.span = Span(fork.node.start_byte, site.span.end)
        return [site]

    def _around_rules(self, branch: Fork) -> list[Site]:
        """`if "--dry-run" not in command:` is an exception to all the rules within."""
        has_other_way = branch.node.type == "elif_clause" or field(branch.node, "alternative")
        if has_other_way or not self._blocks.holds(branch.body):
            return []
        terms = self._terms(branch.condition)
        return self._each(self._exceptions(branch.condition, terms), Direction.UNCLEAR)

    def _exceptions(self, condition: Node, terms: list[Term]) -> list[Term]:
        """The terms that can stop the whole condition by finding their pattern."""
        found = []
        for conjunct in map(span, logic.conjuncts(condition)):
            inside = [one for one in terms if one.found.strong and conjunct.holds(span(one.node))]
            found += inside if all(one.absent for one in inside) else []
        return found

    def _apart(self, condition: Node, terms: list[Term], direction: Direction) -> list[Site]:
        """`"rm" in command and "build" not in command` is a detector and its exception: two rules."""
        exceptions = self._exceptions(condition, terms)
        rest = [one for one in terms if one.found.strong and one not in exceptions]
        if not rest and any(one.found.borrowed and not one.absent for one in terms):
            return self._each(exceptions, direction)
        if not exceptions or not rest:
            return []
        first = next(one for one in logic.conjuncts(condition) if span(one).holds(span(rest[0].node)))
        return [self._forced(first, False, rest, direction), *self._each(exceptions, direction)]

    def _each(self, terms: list[Term], direction: Direction) -> list[Site]:
        """Each term that has a pattern of its own, as a rule."""
        return [
            self._forced(one.node, one.found.negative, [one], direction.opposite if one.absent else direction)
            for one in terms
            if one.found.strong and not self._blocks.holds(one.node)
        ]

    def _predicate(self, statement: Node, value: Node) -> list[Site]:
        function = self._flow.enclosing_function(statement)
        if not function or not (name := nodes.function_name(function)):
            return []
        terms = [one for one in self._terms(value, depth=0) if is_test(one.node)]
        strong = [one.absent for one in terms if one.found.strong]
        if not strong:
            return []
        direction = words.agreed(self._flow.function_ways(function))
        if self._blocks.holds(value):
            return self._each(terms, direction)
        sites = self._apart(value, terms, direction)
        if not sites:
            sites = [
                self._forced(value, all(strong), terms, direction.opposite if all(strong) else direction)
            ]
            sites[0].span = span(statement)
        if not self._blocks.holds(field(function, "body") or function):
            sites[0].name = name
        return sites

    def _forced(self, expression: Node, truth: bool, terms: list[Term], direction: Direction) -> Site:
        word = self._frontend.true if truth else self._frontend.false
        patterns = patterns_of([one.found for one in terms])
        return Site(
            span(expression),
            "branch",
            name=None if patterns else slug(text(expression)),
            scopes=self._flow.scopes_of(expression),
            patterns=patterns,
            direction=direction,
            disable=(Edit(*span(expression), _set_apart(word, expression)),),
            watch=self._frontend.watch(expression, truth),
        )


def _set_apart(word: str, expression: Node) -> str:
    """In `if"x"in y`, a word put in the expression's place would run into the keyword."""
    before, after = expression.prev_sibling, expression.next_sibling
    left = before and before.end_byte == expression.start_byte and before.type.isalpha()
    right = after and after.start_byte == expression.end_byte and after.type.isalpha()
    return (" " if left else "") + word + (" " if right else "")
