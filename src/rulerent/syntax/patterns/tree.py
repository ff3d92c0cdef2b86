"""A regex as the choices that are made in writing a text for it."""

import warnings
from dataclasses import dataclass, field
from importlib import import_module
from string import ascii_lowercase, ascii_uppercase, digits, punctuation
from typing import Any, NamedTuple

import regex

from rulerent.syntax.patterns.fillers import Fill, Run

ODD = 8
"""The cost of a choice that nobody would write, and that only serves to tell patterns apart."""

_ALPHABET = ascii_lowercase + digits + " -_./" + ascii_uppercase + punctuation + "\t\n\r\u00e9"
_FEW = 12
_LONG = 300
_LONGEST = 20_000
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


class Option(NamedTuple):
    cost: int
    nodes: "list[Node]"
    is_branch: bool = False
    """The pattern's author wrote it out, so a fair test must try it."""


@dataclass(eq=False)
class Choice:
    options: list[Option]
    """The plainest first."""


@dataclass(eq=False)
class Group:
    number: int
    nodes: "list[Node] | None"
    """None in a reference to the group."""


@dataclass(eq=False)
class Later:
    """What a look-ahead wants somewhere further on."""

    nodes: "list[Node]"


Node = str | Fill | Choice | Group | Later


@dataclass
class Tree:
    nodes: list[Node] = field(default_factory=list)
    avoided: list[list[Node]] = field(default_factory=list)
    """What its negative look-arounds refuse."""


def tree_of(source: str) -> Tree:
    tree = Tree()
    with warnings.catch_warnings(action="ignore"):
        # The standard library has no public parser for its regexes.
        tree.nodes = _nodes(import_module("re._parser").parse(source), tree)
    return tree


def _nodes(items: Any, tree: Tree) -> list[Node]:
    return [node for operator, value in items for node in _item(str(operator), value, tree)]


def _item(operator: str, value: Any, tree: Tree) -> list[Node]:
    if operator == "LITERAL":
        return [chr(value).encode(errors="ignore").decode()]
    if chars := _chars(operator, value):
        return [_one_of(chars)]
    if operator == "BRANCH":
        return [Choice([Option(min(at, 1), _nodes(one, tree), True) for at, one in enumerate(value[1])])]
    if operator == "SUBPATTERN":
        return [Group(value[0] or 0, _nodes(value[3], tree))]
    if operator == "ATOMIC_GROUP":
        return _nodes(value, tree)
    if operator == "GROUPREF":
        return [Group(value, None)]
    if operator.endswith("_REPEAT"):
        return [_repeat(min(value[0], _LONGEST), int(value[1]), value[2], tree)]
    if operator == "ASSERT":
        wanted = _nodes(value[1], tree)
        places: list[list[Node]] = [[Later(wanted)], wanted, []] if value[0] > 0 else [wanted, []]
        return [Choice([Option(at, nodes) for at, nodes in enumerate(places)])]
    if operator == "ASSERT_NOT":
        tree.avoided.append(_nodes(value[1], tree))
    return []


def _chars(operator: str, value: Any) -> str:
    """The characters that a class admits, out of the common ones and those that it names."""
    if operator in ("ANY", "NOT_LITERAL"):
        return "".join(dict.fromkeys(_ALPHABET.replace("\n" if operator == "ANY" else chr(value), "")))
    if operator != "IN":
        return ""
    source, named = "", ""
    for kind, item in ((str(kind), item) for kind, item in value):
        if kind == "NEGATE":
            source += "^"
        elif kind == "CATEGORY":
            escape = _CATEGORIES[str(item).rpartition("_")[2]]
            source += escape.upper() if "_NOT_" in str(item) else escape
        else:
            first, last = item if kind == "RANGE" else (item, item)
            source += f"\\U{first:08x}-\\U{last:08x}"
            named += chr(first) if kind == "LITERAL" else ""
            named += "".join(chr(end) for end in (first, last) if end > 127 or end < 32)
    admitted = regex.findall(f"[{source}]", named + _ALPHABET)
    admitted = [char for char in admitted if not "\ud800" <= char <= "\udfff"]
    if len(set(admitted)) > _FEW:
        admitted.sort(key=lambda char: (_ALPHABET + char).index(char))
    return "".join(dict.fromkeys(admitted))


def _one_of(chars: str) -> Choice:
    if len(chars) > _FEW:
        kinds = dict.fromkeys(
            chars[0] + "".join(char for char in 'z1A -_./;"\t\n\u00e9' if char in chars) + chars[-1]
        )
        return Choice([Option(ODD if at else 1, [char]) for at, char in enumerate(kinds)])
    plain_first = sorted(chars, key=lambda char: (char != " ", not char.isprintable()))
    return Choice(
        [
            Option(min(at, 1) if char.isprintable() else ODD, [char], char.isprintable())
            for at, char in enumerate(plain_first)
        ]
    )


def _repeat(least: int, most: int, items: Any, tree: Tree) -> Choice:
    chars = _chars(str(items[0][0]), items[0][1]) if len(items) == 1 else ""
    if chars and (chars.isspace() or (most > 1 and len(chars) >= 10)):
        return Choice(_run_options(Run(chars, least, most)))
    body = _nodes(items, tree)
    options = [Option(0, body * least)]
    if most > least:
        options.append(Option(1, body * (least + 1), least == 0))
    if most > least + 1:
        options.append(Option(ODD, body * min(most, least + 3)))
    if chars.isalpha() and Run(chars, least, most).admits(chars):
        options.insert(0 if len(chars) == 2 else 1, Option(0, [chars]))
    return Choice(options)


def _run_options(run: Run) -> list[Option]:
    options: list[Option] = []
    if run.chars.isspace():
        options.append(Option(0, [run.spelt(" ", run.least) if run.least else Fill("space", run)]))
    elif run.least >= 8:
        options += [Option(0, [run.token()]), Option(3, [run.scrambled()])]
    elif " " in run.chars:
        options += [Option(0, [Fill("gap", run)]), Option(1, [Fill("operand", run)])]
    else:
        options += [Option(0, [])] if run.least == 0 else []
        options.append(Option(len(options), [Fill("word", run)]))
    options += [Option(3, [text]) for text in ("", " ", " -v ") if run.admits(text)]
    plain = run.spelt("a ", 1)
    odd = [char.rjust(run.least, plain) for char in "a1A-_./;|\"'\t\n\u00e9"]
    odd += [plain * (run.least + 1), plain * min(run.most, run.least + _LONG), " && ls "]
    return options + [Option(ODD, [text]) for text in dict.fromkeys(odd) if run.admits(text)]
