"""Rules that a script states as control flow: `if` blocks, `test && action` lines and `case` arms."""

from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.conditions import sought, subject_names
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.shell.script import Clause, Script
from rulerent.syntax.site import MARKS_VARIABLE, NEVER, Edit, Site, Watch
from rulerent.syntax.sought import Sought, patterns_of
from rulerent.syntax.trees import children, span, text, walk

_MARK = f'echo {{mark}} >>"${MARKS_VARIABLE}"'
_LOOPS = ("for_statement", "while_statement", "c_style_for_statement", "function_definition")


class Branches:
    """`holders` names the variables and functions known to hold rules; `known` are those rules."""

    def __init__(self, script: Script, known: list[Site], holders: set[str], eager: bool) -> None:
        self._script, self._known, self._holders, self._eager = script, known, holders, eager
        self._clauses = {clause.node.id: clause for clause in script.clauses}
        self._found: list[Site] = []

    def sites(self) -> list[Site]:
        # Backwards, so that each branch is judged after those inside it and those that follow it.
        for node in reversed(self._script.nodes):
            if node.id in self._clauses:
                self._found += self._clause(self._clauses[node.id])
            elif node.type == "case_item":
                self._found += self._arm(node)
            elif node.type == "function_definition":
                self._found += self._predicate(node)
        return self._found

    def _has_rules(self, within: Span) -> bool:
        return any(within.overlaps(site.span) for site in (*self._known, *self._found))

    def _holds(self, parts: list[Node]) -> bool:
        names = (
            text(node) if nodes.is_read(node) else nodes.command_name(node)
            for part in parts
            for node in walk(part)
        )
        return any(self._has_rules(span(part)) for part in parts) or any(
            name in self._holders for name in names if name
        )

    def _own_effects(self, body: list[Node]) -> Iterator[Effect]:
        """What a block decides itself, and does not leave to the rules within it."""
        for node in body:
            clause = self._clauses.get(node.id)
            if clause:
                if not self._holds([part for link in clause.tests for part in link.parts]):
                    yield from self._own_effects(clause.body)
                rest = [child for child in node.children if child.type.endswith("_clause")]
                yield from self._own_effects(
                    rest
                    if node.type == "if_statement"
                    else []
                    if node.type == "elif_clause"
                    else clause.otherwise
                )
            elif effect := self._script.effect(node):
                if nodes.command_name(node) not in self._holders:
                    yield effect
            elif node.type not in (*_LOOPS, "command") and not (
                node.type == "case_item" and self._has_rules(Span(node.start_byte, node.start_byte + 1))
            ):
                yield from self._own_effects(children(node))

    def _effect(self, body: list[Node]) -> Effect | None:
        effect = combined(list(self._own_effects(body)))
        return None if effect and effect.skips and self._holds(body) else effect

    def _sought(self, link: Link) -> Sought:
        return sought(link, self._script.source, self._script.functions, self._script.assigned)

    def _clause(self, clause: Clause) -> list[Site]:
        effect = self._effect(clause.body)
        if (
            effect is None
            and not self._holds(clause.body)
            and (other := self._effect(clause.otherwise))
            and not other.skips
        ):
            effect = Effect(other.direction.opposite, skips=True)
        if effect is None or not clause.tests:
            return []
        tests = [self._sought(link) for link in clause.tests]
        absent = [test.negative != clause.on_failure for test in tests]
        if self._holds([part for link in clause.tests for part in link.parts]):
            return [
                self._forced(
                    link.parts[0],
                    link.span,
                    test.negative,
                    [test],
                    effect.direction.opposite if flipped else effect.direction,
                )
                for link, test, flipped in zip(clause.tests, tests, absent, strict=True)
                if test.strong and not self._holds(link.parts) and not (flipped and effect.skips)
            ]
        strong = [flipped for test, flipped in zip(tests, absent, strict=True) if test.strong]
        weak = any(test.weak and not flipped for test, flipped in zip(tests, absent, strict=True))
        if not (strong or self._eager or (weak and effect.direction.flags and not self._holds(clause.body))):
            return []

        # `grep -q rm || exit 0` lets through what does not match. Taken out, it would flag everything.
        is_gate = effect.skips and bool(strong) and all(strong)
        if is_gate and self._guards_rules(clause.node, span(clause.body[-1]).end):
            return []
        direction = effect.direction.opposite if is_gate else effect.direction
        site = self._forced(clause.node, clause.condition, clause.on_failure != is_gate, tests, direction)
        is_block = clause.node.type == "if_statement" and not any(
            child.type.endswith("_clause") for child in clause.node.children
        )
        end = (
            clause.condition.end
            if self._has_rules(Span(clause.condition.end, span(clause.body[-1]).end))
            else span(clause.node if is_block else clause.body[-1]).end
        )
        site.span = Span(clause.node.start_byte, end)
        if len(site.patterns) == 1 and not any(absent):
            site.dead = next((test.dead for test in tests if test.dead), None)
        return [site]

    def _guards_rules(self, node: Node, after: int) -> bool:
        scope = nodes.enclosing_function(node)
        later = [
            one
            for one in nodes.statements(scope or self._script.root)
            if one.start_byte >= after and nodes.enclosing_function(one) == scope
        ]
        elifs = [child for child in node.children if child.type == "elif_clause"]
        return self._holds([*elifs, *(one for one in later if one.type != "function_definition")])

    def _predicate(self, function: Node) -> list[Site]:
        """A function whose answer is that of its last command: `is_bad() { grep -q ... ; }`."""
        name = text(function.child_by_field_name("name"))
        body = children(function.child_by_field_name("body"))
        ways = self._script.function_ways(name)
        if (
            not body
            or not ways
            or body[-1].id in self._clauses
            or (body[-1].type.endswith("_statement") and body[-1].type != "redirected_statement")
            or self._holds(body[-1:])
        ):
            return []
        tests = [self._sought(link) for link in nodes.chain(body[-1])]
        strong = [test.negative for test in tests if test.strong]
        if not strong:
            return []
        direction = words.agreed(ways)
        site = self._forced(
            body[-1], span(body[-1]), all(strong), tests, direction.opposite if all(strong) else direction
        )
        site.name = None if self._holds(body) else name
        return [site]

    def _forced(
        self, node: Node, condition: Span, truth: bool, tests: list[Sought], direction: Direction
    ) -> Site:
        watch = Watch(
            condition, "{ { ", f"; }} || {{ {_MARK}; false; }}; }}" if truth else f"; }} && {_MARK}; }}"
        )
        disable = (Edit(*condition, "true" if truth else "false"),)
        return Site(
            condition,
            "branch",
            None,
            nodes.scopes_of(node),
            patterns_of(tests),
            direction,
            disable=disable,
            watch=watch,
        )

    def _arm(self, arm: Node) -> list[Site]:
        label = nodes.case_label(arm)
        if arm.parent is None:
            return []
        found = Sought()
        subject = subject_names(text(children(arm.parent)[0]), nodes.enclosing_function(arm) is not None)
        for pattern in nodes.split_unquoted(self._script.text(label), r"\|"):
            if nodes.has_own_text(pattern) and (glob := nodes.unquote(pattern.strip()).strip()) != "*":
                found.add(glob, subject)
        body = nodes.between(arm, ")")
        effect = self._effect(body) if body else Effect(Direction.ALLOW, skips=True)
        if effect is None or not (
            found.strong or (found.weak and effect.direction.flags and not self._holds(body))
        ):
            return []
        direction = effect.direction
        last = children(arm.parent)[-1]
        default = self._effect(nodes.between(last, ")")) if text(last).lstrip("(").startswith("*)") else None
        if not body and default and default.skips:
            if self._guards_rules(arm.parent, arm.parent.end_byte):
                return []
            direction = default.direction.opposite
        place = Span(arm.start_byte, label.end + 1) if self._has_rules(span(arm)) else span(arm)
        watch = Watch(Span(label.end + 1, label.end + 1), f" {_MARK}; ")
        return [
            Site(
                place,
                "branch",
                None,
                nodes.scopes_of(arm),
                tuple(found.patterns),
                direction,
                disable=(Edit(*label, NEVER),),
                watch=watch,
            )
        ]
