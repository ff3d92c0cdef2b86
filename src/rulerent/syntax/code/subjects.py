"""What a test is applied to: the call under judgement, or the hook's own state."""

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.program import Program
from rulerent.syntax.sought import INPUT
from rulerent.syntax.trees import text, walk

_TIDYING = words.word_set("lower upper strip toLowerCase trim") | {""}


def subject_names(program: Program, subject: Node | None) -> list[str]:
    """The names in the expression. `action` is a setting, unless it is seen to be cut from the input."""
    if subject is None:
        return []
    if text(subject).startswith("typeof "):
        return ["typeof"]
    names = _names(subject)
    if {"env", "environ", "getenv", "sys", "process"} & set(names) or not is_input(program, subject):
        return names
    return [INPUT]


def is_input(program: Program, node: Node, depth: int = 3) -> bool:
    """Whether an expression is the input or is cut from it. A helper's answer about it is neither."""
    calls = [call for inner in walk(node) if (call := nodes.as_call(inner))]
    names = _names(node)
    is_answer = any(call.name in program.functions and not _cuts(call.name) for call in calls)
    if is_answer or {"sys", "process", "subprocess", "environ"} & set(names):
        return False
    if any(map(words.names_input, names)):
        return True
    for name in (inner for inner in walk(node) if inner.type == "identifier"):
        values = program.values_of(name)
        if text(name) == "argv" and not values:
            return _takes_input(program, name)
        if depth and any(is_input(program, value, depth - 1) for value in values):
            return True
    return False


def _cuts(function: str) -> bool:
    return bool({"split", "tokenize", "tokenise", "tokens"} & set(words.words_of(function)))


def _takes_input(program: Program, parameter: Node) -> bool:
    """`check(argv)` is given the words of a command, and `main(argv)` the hook's own options."""
    function = words.words_of("".join(program.scopes_of(parameter)[-1:]))
    return bool(function) and not {"main", "cli", "args", "options"} & set(function)


def _names(node: Node) -> list[str]:
    parts = (inner for inner in walk(node) if inner.type in nodes.NAMES or inner.type == "string")
    return [name for part in parts if (name := text(part).strip("'\"")) not in _TIDYING]
