"""The options that Claude Code was seen to accept from read-only programs. It accepts more than these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rulerent.syntax.commands import Word


@dataclass(frozen=True)
class Options:
    plain: str = ""
    """Letters that take no value."""
    valued: str = ""
    """Letters that take one."""
    long: str = ""
    """Names between spaces. One that ends in `=` takes its value in the same word."""
    takes_count: bool = False
    """Whether `-5` is an option."""


OPTIONS = {
    "ls": Options("1AFRSadhlrt"),
    "cat": Options("An"),
    "head": Options("", "cn", takes_count=True),
    "tail": Options("f", "cn", takes_count=True),
    "wc": Options("clmw"),
    "grep": Options("Einrv", "Ae", "include="),
    "rg": Options("ln", "gt"),
    "sort": Options("nru", "kt"),
    "cut": Options("", "cdf"),
    "diff": Options("qru"),
    "sed": Options("in"),
    "jq": Options("r"),
    "rm": Options("fr"),
    "mkdir": Options("p"),
    "tee": Options("a"),
    "git status": Options("s", "", "porcelain"),
    "git log": Options("", "n", "oneline stat format=", takes_count=True),
    "git diff": Options("", "", "cached stat"),
}


@dataclass
class Split:
    operands: list[Word] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    unknown: bool = False


def split_options(arguments: Sequence[Word], options: Options) -> Split:
    split, rest = Split(), iter(arguments)
    for word in rest:
        text = word.value
        if text == "--":
            split.operands += rest
        elif not text.startswith("-") or text == "-":
            split.operands.append(word)
        elif text.startswith("--"):
            split.unknown |= "".join(text[2:].partition("=")[:2]) not in options.long.split()
        elif len(text) == 2 and text[1] in options.valued:
            split.seen.add(text)
            split.unknown |= not _fits(text[1], next(rest, None))
        elif not (options.takes_count and text[1:].isdigit()):
            split.unknown |= not set(text[1:]) <= set(options.plain)
    return split


def _fits(letter: str, value: Word | None) -> bool:
    if value is None or value.value.startswith("-"):
        return False
    return letter not in "ABCMmnj" or bool(re.fullmatch(r"\d+", value.value))
