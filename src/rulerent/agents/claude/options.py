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
    glued: str = ""
    """Letters that may have their number in the same word, as in `-n5`."""


_GREP = Options(
    "abchilnoqrsuvwxzEFGHILPRTUVZ",
    "emABC",
    "include= exclude= exclude-dir= color= line-number recursive ignore-case count line-buffered",
    glued="ABC",
)
_GIT_SHOW = "stat name-only name-status oneline"

OPTIONS = {
    "ls": Options("1AFRSadhlrt"),
    "cat": Options("An"),
    "head": Options("", "cn", takes_count=True, glued="cn"),
    "tail": Options("f", "cn", takes_count=True, glued="cn"),
    "wc": Options("clmw"),
    "grep": _GREP,
    "rg": Options(
        "achilnoquvwFHLS",
        "egmtABCT",
        "type= glob= hidden no-heading line-number count files-with-matches no-ignore json",
    ),
    "sort": Options("bcdfghimnrsuzCMRV", "kt", "reverse unique"),
    "cut": Options("", "cdf"),
    "diff": Options("qru"),
    "file": Options("b"),
    "tree": Options("adnpqrsuv", "L"),
    "which": Options("a"),
    "base64": Options("d"),
    "sed": Options("in"),
    "jq": Options("cers"),
    "rm": Options("fr"),
    "mkdir": Options("p"),
    "tee": Options("a"),
    "git status": Options("bsv", "", "short porcelain branch ignored untracked-files="),
    "git log": Options(
        "ps",
        "n",
        f"{_GIT_SHOW} graph decorate all since= until= author= grep= no-merges reverse follow date="
        " first-parent numstat no-color",
        takes_count=True,
    ),
    "git diff": Options(
        "psuM",
        "",
        "cached staged stat name-only name-status numstat shortstat no-color check quiet exit-code word-diff"
        " diff-filter=",
    ),
    "git show": Options("ps", "", f"{_GIT_SHOW} no-patch"),
    "git blame": Options("npswM"),
    "git ls-files": Options("dsuv", "", "others exclude-standard cached modified"),
    "git rev-parse": Options("", "", "show-toplevel abbrev-ref verify git-dir"),
    "git rev-list": Options("", "n", "count all"),
    "git describe": Options("", "", "tags always"),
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
        elif text[1] in options.glued and re.fullmatch(r"[0-9]+", text[2:]):
            split.seen.add(text[:2])
        elif not (options.takes_count and text[1:].isdigit()):
            split.unknown |= not set(text[1:]) <= set(options.plain)
    return split


def _fits(letter: str, value: Word | None) -> bool:
    if value is None or value.value.startswith("-"):
        return False
    return letter not in "ABCLmn" or bool(re.fullmatch(r"\d+", value.value))
