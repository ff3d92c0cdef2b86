"""From the syntax tree of a command line to its simple commands."""

import re

from tree_sitter import Node

from rulerent.syntax.commands.line import Command, Feature, Line, Redirect, Word
from rulerent.syntax.commands.words import is_heredoc_text, read_word
from rulerent.syntax.trees import children, parse, text, walk

_FEATURES = {
    "pipeline": Feature.PIPE,
    "negated_command": Feature.NEGATION,
    "comment": Feature.COMMENT,
    "if_statement": Feature.CONDITIONAL,
    "while_statement": Feature.CONDITIONAL,
    "subshell": Feature.SUBSHELL,
    "compound_statement": Feature.GROUP,
    "for_statement": Feature.LOOP,
    "c_style_for_statement": Feature.LOOP,
    "case_statement": Feature.CASE,
    "function_definition": Feature.FUNCTION,
    "test_command": Feature.TEST,
    "command_substitution": Feature.SUBSTITUTION,
    "process_substitution": Feature.SUBSTITUTION,
}
_COMMANDS = ("command", "declaration_command", "unset_command")


def parse_line(source: str) -> Line:
    root = parse("bash", source.encode(errors="replace"))
    features = {Feature.ERROR} if root.has_error else set()
    if "\\\n" in source:
        features.add(Feature.CONTINUATION)
    commands, redirects = [], []
    for node in walk(root, stop=is_heredoc_text):
        features.update(_features(node))
        if node.type in _COMMANDS:
            commands.append(_command(node, features))
        elif node.type == "test_command":
            commands.append(_test(node, features))
        elif node.type in ("file_redirect", "herestring_redirect"):
            redirects += _redirect(node, features)
    return Line(source, tuple(commands), tuple(redirects), frozenset(features), _is_pipeline(root))


def _features(node: Node) -> list[Feature]:
    found = [_FEATURES[node.type]] if node.type in _FEATURES else []
    if node.type == "heredoc_start":
        found.append(Feature.HEREDOC if re.search(r"['\"\\]", text(node)) else Feature.LIVE_HEREDOC)
    if node.type == "variable_assignment" and node.parent and node.parent.type not in _COMMANDS:
        found.append(Feature.ASSIGNMENT)
    if node.type != "binary_expression" and any(child.type == "&" for child in node.children):
        found.append(Feature.BACKGROUND)
    return found


def _command(node: Node, features: set[Feature]) -> Command:
    parts = [child for child in node.children if not child.type.endswith("_redirect")]
    words = [read_word(part, features) for part in parts]
    leading = next((n for n, part in enumerate(parts) if part.type != "variable_assignment"), len(parts))
    written = b""
    if parts:
        start, end = parts[0].start_byte - node.start_byte, parts[-1].end_byte - node.start_byte
        written = (node.text or b"")[start:end]
    return Command(written.decode(errors="replace"), tuple(words[:leading]), tuple(words[leading:]))


def _test(node: Node, features: set[Feature]) -> Command:
    """The grammar reads the inside of brackets as an expression, so words are taken from between spaces."""
    if "$" in text(node):
        features.add(Feature.OTHER)
    return Command(text(node), (), tuple(Word(word, word) for word in text(node).split()))


def _redirect(node: Node, features: set[Feature]) -> list[Redirect]:
    operator = next((child.type for child in node.children if not child.is_named), "")
    targets: list[Word] = [read_word(c, features) for c in children(node) if c.type != "file_descriptor"]
    if len(targets) != 1:
        # The grammar hands the redirection the arguments that follow it, so the command lacks them.
        features.add(Feature.OTHER)
    return [Redirect(operator, target) for target in targets[:1]]


def _is_pipeline(root: Node) -> bool:
    statements = children(root)
    if len(statements) != 1:
        return False
    node = statements[0]
    while node.type == "redirected_statement" and node.named_children:
        node = node.named_children[0]
    return node.type == "pipeline" and not any(inner.type == "list" for inner in walk(node))
