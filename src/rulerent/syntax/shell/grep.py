"""The patterns of a `grep` command."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.shell import nodes
from rulerent.syntax.trees import text

_GREPS = words.word_set("grep egrep fgrep ggrep rg")
_SHORT = re.compile(r"-(?P<flags>[a-dg-ln-zD-Z\d]*)(?:(?P<takes>[efmABC])(?P<value>.*))?", re.DOTALL)
_LONG = re.compile(r"--[a-z][a-z\d-]*(=.*)?", re.DOTALL)
_JOINED = re.compile(r"(--regexp=|-[qiEFPwxvs]*e)(?=.)")
_TAKES_VALUE = words.word_set(
    "--max-count --after-context --before-context --context --label --include --exclude --exclude-dir"
    " --exclude-from --binary-files --devices --directories --group-separator --glob --type --type-not"
    " --engine --encoding -d -D -g -t"
)


@dataclass
class Grep:
    patterns: list[Node] = field(default_factory=list)
    inverted: bool = False
    guarded: bool = False
    """The pattern follows `-e` or `--`, so it may start with a dash."""


def as_grep(command: Node) -> Grep | None:
    if nodes.command_name(command) not in _GREPS:
        return None
    grep = Grep()
    operands: list[Node] = []
    waiting = nodes.arguments(command)
    while waiting:
        argument = waiting.pop(0)
        if text(argument) == "--":
            grep.guarded |= not operands
            operands += waiting
            break
        # Whatever it looks like, the last word is the pattern if nothing else is.
        has_pattern = bool(waiting or operands or grep.patterns or _JOINED.match(text(argument)))
        if has_pattern and _is_option(argument):
            _read_option(grep, argument, waiting)
        else:
            operands.append(argument)
    grep.patterns = grep.patterns or operands[:1]
    return grep


def pattern_text(pattern: Node, grep: Grep) -> str:
    """Without the option that it may be joined to: `--regexp=force`."""
    content = nodes.unquote(text(pattern))
    stands_alone = not grep.guarded or re.fullmatch(r"--|--regexp|-\w*e", text(pattern.prev_sibling))
    joined = None if stands_alone else _JOINED.match(content)
    return content[joined.end() :] if joined else content


def dash_trap(pattern: str) -> str | None:
    """Why grep can never match this pattern when nothing stands before it."""
    if pattern.startswith("-") and pattern != "-" and not pattern.startswith(("-e", "--regexp")):
        return "grep reads a pattern that starts with a dash as an option; put `--` or `-e` before it"
    return None


def _is_option(argument: Node) -> bool:
    """Any bare word with a dash may be an option of some grep, so none is called a mistake."""
    word = text(argument)
    if variable := re.fullmatch(r'"?\$\{?(\w+)(\[@\])?\}?"?', word):
        is_split = not word.startswith('"') or bool(variable[2])
        return is_split and words.words_of(variable[1])[-1:] in (["opts"], ["options"], ["flags"], ["args"])
    return bool(
        _LONG.fullmatch(word) or _SHORT.fullmatch(word) or re.fullmatch(r"""["']-[qiEFPwxvs]+["']""", word)
    )


def _read_option(grep: Grep, argument: Node, following: list[Node]) -> None:
    word = nodes.unquote(text(argument))
    short = _SHORT.fullmatch(word)
    name, _, value = word.partition("=")
    if short:
        name, value = f"-{short['takes']}" if short["takes"] else word, short["value"]
    grep.inverted |= name == "--invert-match" or bool(short and "v" in short["flags"])
    gives_pattern = name in ("-e", "-f", "--regexp", "--file")
    takes_value = gives_pattern or name in _TAKES_VALUE or bool(short and short["takes"])
    given = following.pop(0) if takes_value and not value and following else argument
    if gives_pattern:
        grep.patterns.append(given)
        grep.guarded = True
