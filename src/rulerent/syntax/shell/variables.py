"""What a script does with its variables."""

import re
from typing import Literal

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.entries import Place
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.conditions import as_grep, comparisons, dash_trap
from rulerent.syntax.shell.script import Script
from rulerent.syntax.trees import ancestors, children, span, text, walk

Role = Literal["pattern", "bare-grep", "looped", "read", "searched", "passed", "indexed"]
"""`bare-grep` is a pattern with no `--` before it; `searched` is a list that a word is looked up in."""

_READERS = ("read", "mapfile", "readarray")
_BLOCKS = ("do_group", "compound_statement", "if_statement")


class Variables:
    def __init__(self, script: Script) -> None:
        self.script = script
        bar = rb"""IFS=\$?['"]?\\?\||[%#]\*?\\?\||cut -d ?['"\\]\|"""
        self.splits_on_bar = bool(re.search(bar, script.source))

    def filled_by(self, node: Node) -> list[str]:
        """The variables that get their value from the expression around `node`."""
        for outer in ancestors(node):
            if outer.type == "variable_assignment":
                rewrites = self.script.reach(node) == {Direction.REWRITE}
                return [] if rewrites else [text(outer.child_by_field_name("name"))]
            if nodes.loops_over(outer, node):
                return [text(outer.child_by_field_name("variable"))]
            if outer.type in (*_BLOCKS, "case_item"):
                break
            is_fed = outer.type in ("pipeline", "redirected_statement", "while_statement")
            if is_fed or nodes.command_name(outer) in _READERS:
                for inner in walk(outer, lambda one: one.type == "do_group"):
                    if nodes.command_name(inner) in _READERS:
                        return [word for word in map(text, nodes.arguments(inner)) if word.isidentifier()]
        return []

    def fed_from(self, name: str) -> set[str]:
        return {filled for use in self.script.uses[name] for filled in self.filled_by(use)}

    def direct_roles(self, name: str) -> set[Role]:
        return {role for use in self.script.uses[name] for role in self.roles_at(use)}

    def roles(self, name: str) -> set[Role]:
        """What is done with a variable, and with those that it fills."""
        roles, seen, waiting = self.direct_roles(name), {name}, self.fed_from(name)
        while waiting := waiting - seen:
            seen.add(filled := waiting.pop())
            roles |= self.direct_roles(filled) - {"indexed"}
            waiting |= self.fed_from(filled)
        return roles

    def roles_at(self, use: Node) -> set[Role]:
        index = use.parent.child_by_field_name("index") if use.parent else None
        indexed: set[Role] = (
            {"indexed"} if index and index != use and text(index) not in ("@", "*") else set()
        )
        for outer in ancestors(use):
            if roles := self._roles_within(outer, use):
                return indexed | roles
            if outer.type == "variable_assignment":
                return indexed
            if outer.type in _BLOCKS:
                break
        return indexed | {"read"} if self.filled_by(use) else indexed

    def _roles_within(self, outer: Node, use: Node) -> set[Role]:
        place = span(use)
        if grep := as_grep(outer):
            for pattern in (pattern for pattern in grep.patterns if span(pattern).holds(place)):
                leads = re.match(rf'"?\$\{{?{re.escape(text(use))}\b', text(pattern))
                return {"pattern", "bare-grep"} if leads and not grep.guarded else {"pattern"}
        for comparison in comparisons(outer) if outer.type == "test_command" else ():
            if comparison.right.holds(place):
                return {"pattern"}
            if comparison.left.holds(place):
                other = self.script.text(comparison.right)
                if "$" in other:
                    return {"searched"}
        if outer.type == "case_item" and place.end <= nodes.case_label(outer).end:
            return {"pattern"}
        if outer.type == "case_statement":
            subject = children(outer)[0]
            return {"searched"} if span(subject).holds(place) and " $" in text(subject) else set()
        if nodes.loops_over(outer, use):
            return {"looped"}
        name = nodes.command_name(outer)
        if name in self.script.functions and (self.takes_patterns(name) or not self.script.effect(outer)):
            return {"passed"}
        return set()

    def takes_patterns(self, function: str) -> bool:
        return any(
            as_grep(node)
            or node.type == "case_statement"
            or (node.type == "test_command" and "=~" in text(node))
            for node in walk(self.script.functions[function])
        )

    def place(self, node: Node, name: str) -> Place:
        ways = self.script.reach_of_name(name) or {
            way for filled in self.fed_from(name) for way in self.script.reach_of_name(filled)
        }
        return Place((*nodes.scopes_of(node), name), words.direction_of(name, ways))

    def why_dead(self, name: str, pattern: str) -> str | None:
        """Only where every use of a variable as a pattern, or of a loop over it, is a bare grep."""
        uses = self.script.uses
        looped = [one for use in uses[name] if "looped" in self.roles_at(use) for one in self.filled_by(use)]
        tests = [
            roles
            for one in (name, *looped)
            for use in uses[one]
            if "pattern" in (roles := self.roles_at(use))
        ]
        return dash_trap(pattern) if tests and all("bare-grep" in roles for roles in tests) else None
