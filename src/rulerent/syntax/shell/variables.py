"""What a script does with its variables."""

import re
from typing import Literal

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.entries import Place
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.comparisons import comparisons
from rulerent.syntax.shell.grep import as_grep, dash_trap
from rulerent.syntax.shell.script import Script
from rulerent.syntax.trees import ancestors, children, span, text, walk

Role = Literal["pattern", "bare-grep", "looped", "read", "searched", "passed"]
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
            roles |= self.direct_roles(filled)
            waiting |= self.fed_from(filled)
        return roles

    def is_searched(self, name: str) -> bool:
        return bool(self.roles(name) & {"pattern", "searched"})

    def roles_at(self, use: Node) -> set[Role]:
        for outer in ancestors(use):
            if roles := self._roles_within(outer, use):
                return roles
            if outer.type == "variable_assignment":
                return set()
            if outer.type in _BLOCKS:
                break
        return {"read"} if self.filled_by(use) else set()

    def indexes(self, name: str) -> list[str]:
        """The subscripts with which single elements of an array are read."""
        written = self.script.source.decode(errors="replace")
        return re.findall(rf"\$\{{{re.escape(name)}\[([^@*\]][^\]]*)\]", written)

    def is_fragment(self, name: str, content: str) -> bool:
        """A piece of other patterns, as in `"${START}sudo"`. Taking it out would take them out."""
        uses = [
            use for use in self.script.uses[name] if "pattern" in self.roles_at(use) or self.filled_by(use)
        ]
        wholes = [text(_word_around(use)) for use in uses]
        if not words.has_words(content):
            return any(len(nodes.expanded_in(whole)) > 1 or nodes.has_own_text(whole) for whole in wholes)
        # `P="$P|more"` adds to a pattern, and one that is used once is the rule that uses it.
        is_extended = len(self.script.assigned[name]) > 1
        return len(wholes) > 1 and not is_extended and all(map(nodes.has_own_text, wholes))

    def _roles_within(self, outer: Node, use: Node) -> set[Role]:
        place = span(use)
        if grep := as_grep(outer):
            for pattern in (pattern for pattern in grep.patterns if span(pattern).holds(place)):
                leads = re.match(rf'"?\$\{{?{re.escape(text(use))}\b', text(pattern))
                return {"pattern", "bare-grep"} if leads and not grep.guarded else {"pattern"}
        for comparison in comparisons(outer):
            if comparison.right.overlaps(place):
                return {"pattern"}
            if comparison.left.holds(place):
                other = self.script.text(comparison.right)
                if "$" in other:
                    return {"searched"}
        if outer.type == "case_item" and place.end <= nodes.case_label(outer).end:
            return {"pattern"}
        if outer.type == "case_statement":
            subject, *arms = children(outer)
            labels = (self.script.text(nodes.case_label(arm)) for arm in arms)
            is_list = " $" in text(subject) or any(re.search(r'\*" \$', label) for label in labels)
            return {"searched"} if span(subject).holds(place) and is_list else set()
        if nodes.loops_over(outer, use):
            return {"looped"}
        name = nodes.command_name(outer)
        if name in self.script.functions and (self.takes_patterns(name) or not self.script.effects.of(outer)):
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


def _word_around(use: Node) -> Node:
    """The whole shell word in which a variable is expanded."""
    word = use
    for outer in ancestors(use):
        if outer.type not in ("simple_expansion", "expansion", "subscript", "string", "concatenation"):
            break
        word = outer
    return word
