"""Reads what a shell test looks for in the input."""

import re

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.comparisons import comparisons
from rulerent.syntax.shell.grep import Grep, as_grep, dash_trap, pattern_text
from rulerent.syntax.shell.script import Script
from rulerent.syntax.shell.terms import Term
from rulerent.syntax.sought import ARGUMENT, INPUT, SMALL_COUNT, Sought
from rulerent.syntax.trees import text, walk

_SIZE = re.compile(r'\$\{#(\w+)\}"? +(?:-g[te]|>=?) +"?(?:(\d+)|\$?\{?[A-Z_]+)')


def sought(script: Script, term: Term) -> Sought:
    """What one term tests for. A variable stands for the grep that was last assigned to it."""
    found = Sought(negative=term.negated)
    for node in term.walk():
        name = nodes.command_name(node)
        if grep := as_grep(node):
            read = [variable for part in term.link.parts for variable in nodes.variables(part)]
            _add_grep(found, grep, _subject(script, read[0]) if read else [])
        elif name in script.functions and not words.names_logging(name):
            for argument in filter(nodes.has_own_text, map(text, nodes.arguments(node))):
                found.add(nodes.unquote(argument), [])
        elif nodes.is_test(node) or (node.type == "compound_statement" and text(node).startswith("((")):
            _add_test(found, script, term, node)
    return found


def subject_names(script: Script, word: str, place: Node) -> list[str]:
    """What is being tested. `$1` is the command line at the top of a script, and `${X:-0}` a setting."""
    if re.search(r"\$\{?\d", word) and not nodes.enclosing_function(place):
        return [ARGUMENT if script.is_given_input else "argv"]
    variable = re.search(r"\$[{(]?(\w+)", word)
    return ["env"] * (":-" in word) + (_subject(script, variable[1]) if variable else [])


def _subject(script: Script, variable: str) -> list[str]:
    """`ACTION` is a setting, unless it is seen to be cut from the input."""
    return [INPUT if _is_input(script, variable) else variable]


def _is_input(script: Script, variable: str, depth: int = 2) -> bool:
    def gives_input(value: Node) -> bool:
        if any(nodes.command_name(node) in script.functions for node in walk(value)):
            return False
        read = (name for name in nodes.variables(value) if name != variable)
        return ".tool_input" in text(value) or any(
            depth and _is_input(script, name, depth - 1) for name in read
        )

    values = script.assigned.get(variable, [])
    return any(map(gives_input, values)) or (
        words.names_input(variable) and len(words.words_of(variable)) == 1
    )


def _add_test(found: Sought, script: Script, term: Term, test: Node) -> None:
    written = script.text(term.span) if term.in_brackets else text(test)
    if size := _SIZE.search(written):
        found.strong |= int(size[2] or 0) > SMALL_COUNT
        found.weak |= not size[2] and _is_input(script, size[1])
    for comparison in comparisons(test):
        left, right = script.text(comparison.left), script.text(comparison.right)
        is_own = nodes.has_own_text(right) and not nodes.unquote(right).isdigit()
        if not term.span.overlaps(comparison.right):
            continue
        found.borrowed |= not nodes.has_own_text(right)
        if is_own:
            pattern = right if comparison.operator == "=~" else nodes.unquote(right)
            found.add(pattern, subject_names(script, left, test))
    if found.patterns or not nodes.is_test(test) or not re.search(r"-(n|z|gt|ge|eq|ne) ", written):
        return
    for name in re.findall(r"\$\{?(\w+)", written):
        earlier = [value for value in script.assigned.get(name, []) if value.end_byte <= test.start_byte]
        for grep in filter(None, map(as_grep, walk(earlier[-1]))) if earlier else ():
            _add_grep(found, grep, [])
            found.by_variable = True


def _add_grep(found: Sought, grep: Grep, subject: list[str]) -> None:
    for pattern in grep.patterns:
        if nodes.has_own_text(text(pattern)) and pattern.type != "process_substitution":
            content = pattern_text(pattern, grep)
            found.add(content, subject)
            found.dead = found.dead or (None if grep.guarded else dash_trap(content))
        else:
            found.borrowed = True
