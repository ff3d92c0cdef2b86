"""Rules that a program states as control flow: branches that decide, and tests that a function returns."""

from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.conditions import is_test, names_in, sought
from rulerent.syntax.code.dialect import Arm, Dialect
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.nodes import field
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.site import NEVER, Edit, Site
from rulerent.syntax.sought import Sought, patterns_of
from rulerent.syntax.trees import children, span, text, walk


class Branches:
    """`holders` names the variables and functions known to hold rules; `known` are those rules."""

    def __init__(
        self, flow: Flow, dialect: Dialect, known: list[Site], holders: set[str], eager: bool
    ) -> None:
        self._flow, self._dialect, self._holders, self._eager = flow, dialect, holders, eager
        self._known = known
        self._found: list[Site] = []

    def sites(self) -> list[Site]:
        # Backwards, so that each branch is judged after those inside it and those that follow it.
        for node in reversed(self._flow.nodes):
            if node.type in nodes.BRANCHES:
                self._found += self._branch(node)
            elif node.type == "return_statement" and children(node):
                self._found += self._predicate(node, children(node)[0])
            elif (
                node.type in ("arrow_function", "lambda")
                and nodes.function_name(node)
                and (body := field(node, "body"))
            ):
                self._found += self._predicate(body, body)
            for arm in self._dialect.arms(node):
                self._found += self._arm(arm)
        return self._found

    def _has_rules(self, within: Span) -> bool:
        return any(within.overlaps(site.span) for site in (*self._known, *self._found))

    def _holds(self, node: Node) -> bool:
        return self._has_rules(span(node)) or self._flow.mentions([node], self._holders)

    def _own_effects(self, statements: list[Node]) -> Iterator[Effect]:
        """What a block decides itself, and does not leave to the rules within it."""
        for statement in statements:
            if statement.type in nodes.LOOPS or statement.type in nodes.FUNCTIONS:
                continue
            if effect := self._flow.effect(statement):
                call = nodes.as_call(children(statement)[0]) if children(statement) else None
                if effect.named or not (self._holds(statement) or (call and call.name in self._holders)):
                    yield effect
                continue
            inner = children(statement)
            test = field(statement, "condition") or (
                inner[0] if statement.type in ("case_clause", "switch_case") else None
            )
            if test and self._holds(test):
                inner = statement.children_by_field_name("alternative")
            if not statement.type.startswith(("expression", "except", "catch")):
                yield from self._own_effects(inner)

    def _effect(self, body: list[Node], other: Node | None = None) -> Effect | None:
        effect = combined(list(self._own_effects(body)))
        if effect is None and other and not any(self._holds(node) for node in body):
            opposite = combined(list(self._own_effects([other])))
            return (
                Effect(opposite.direction.opposite, skips=True) if opposite and not opposite.skips else None
            )
        return None if effect and effect.skips and any(self._holds(node) for node in body) else effect

    def _branch(self, branch: Node) -> list[Site]:
        condition, body = field(branch, "condition"), field(branch, "consequence")
        if not condition or not body:
            return []
        condition = nodes.unwrap(condition)
        effect = self._effect([body], nodes.otherwise(branch))
        if effect is None and text(body).strip("{} \t\r\n") == "":
            effect = Effect(Direction.ALLOW, skips=True)
        if effect is None:
            return []
        terms = [
            (term, negated, sought(self._flow, self._dialect, term))
            for term, negated in nodes.terms(condition)
        ]
        if self._holds(condition):
            return self._terms(terms, effect.direction, effect.skips)
        strong = [negated != found.negative for _, negated, found in terms if found.strong]
        weak = any(found.weak and negated == found.negative for _, negated, found in terms)
        if not (strong or self._eager or (weak and effect.direction.flags and not self._holds(body))):
            return []

        # `if "rm" not in command: return` passes what does not match. Made false, it would flag everything.
        is_gate = effect.skips and bool(strong) and all(strong)
        if is_gate and self._guards_rules(branch):
            return []
        end = span(condition).end if self._has_rules(span(body)) else span(body).end
        site = self._forced(
            condition,
            is_gate,
            [found for _, _, found in terms],
            effect.direction.opposite if is_gate else effect.direction,
        )
        site.span = Span(branch.start_byte, end)
        return [site]

    def _guards_rules(self, branch: Node) -> bool:
        later, node = [], branch
        while node.parent and node.type not in nodes.FUNCTIONS:
            later += [
                sibling
                for sibling in children(node.parent)
                if sibling.start_byte >= node.end_byte
                and sibling.type not in nodes.FUNCTIONS
                and "__name__" not in text(sibling)
            ]
            node = node.parent
            if node.parent and node.parent.type in nodes.FUNCTIONS:
                break
        return any(self._holds(node) for node in [*later, *branch.children_by_field_name("alternative")])

    def _terms(self, terms: list[tuple[Node, bool, Sought]], direction: Direction, skips: bool) -> list[Site]:
        """A condition that mixes its own tests with other rules: each of its own is a rule."""
        sites = []
        for term, negated, found in terms:
            absent = negated != found.negative
            if found.strong and not self._holds(term) and not (absent and skips):
                sites.append(
                    self._forced(term, found.negative, [found], direction.opposite if absent else direction)
                )
        return sites

    def _predicate(self, statement: Node, value: Node) -> list[Site]:
        function = nodes.enclosing_function(statement)
        terms = [
            (term, negated, sought(self._flow, self._dialect, term, depth=0))
            for term, negated in nodes.terms(value)
            if is_test(term)
        ]
        strong = [negated != found.negative for _, negated, found in terms if found.strong]
        if not function or not strong or not nodes.function_name(function):
            return []
        direction = words.agreed(self._flow.function_ways(function))
        if self._holds(value):
            return self._terms(terms, direction, skips=False)
        site = self._forced(
            value,
            all(strong),
            [found for _, _, found in terms],
            direction.opposite if all(strong) else direction,
        )
        site.span = span(statement)
        if not self._holds(field(function, "body") or function):
            site.name = nodes.function_name(function)
        return [site]

    def _forced(self, expression: Node, truth: bool, tests: list[Sought], direction: Direction) -> Site:
        return Site(
            span(expression),
            "branch",
            scopes=nodes.scopes_of(expression),
            patterns=patterns_of(tests),
            direction=direction,
            disable=(
                Edit(
                    *span(expression),
                    f" {self._dialect.true if truth else self._dialect.false}"[
                        1 if _spaced(expression) else 0 :
                    ],
                ),
            ),
            watch=self._dialect.watch(expression, truth),
        )

    def _arm(self, arm: Arm) -> list[Site]:
        found = Sought()
        for node in walk(arm.label):
            if node.type == "string":
                found.add(self._dialect.value(node).text, names_in(arm.subject))
        is_test_arm = text(nodes.unwrap(arm.subject)) == "true"
        if is_test_arm:
            found = sought(self._flow, self._dialect, arm.label)
        effect = self._effect(arm.body)
        if not effect or self._holds(arm.label):
            return []
        if not (
            found.strong or (found.weak and effect.direction.flags and not any(map(self._holds, arm.body)))
        ):
            return []
        place = (
            Span(arm.node.start_byte, span(arm.label).end)
            if self._has_rules(span(arm.node))
            else span(arm.node)
        )
        disable = (Edit(*span(arm.label), f'"{NEVER}"'),)
        kin = (
            f"{arm.subject.start_byte}:{effect.direction}"
            if effect.direction is not Direction.UNCLEAR
            else ""
        )
        return [
            Site(
                place,
                "branch",
                None,
                nodes.scopes_of(arm.node),
                tuple(found.patterns),
                effect.direction,
                kin,
                disable=disable,
            )
        ]


def _spaced(expression: Node) -> bool:
    """False in `if"x"in y`, where a word put in its place would run into the keyword."""
    before = expression.prev_sibling
    return not (before and before.end_byte == expression.start_byte and before.type.isalpha())
