"""The files that Claude Code sees a command read or write."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rulerent.agents.claude.options import OPTIONS, Options, split_options
from rulerent.agents.claude.wrappers import program
from rulerent.syntax.commands import Word
from rulerent.syntax.words import word_set

_READERS = word_set(
    "cat head tail wc ls stat file sort uniq cut jq grep egrep fgrep rg find diff cmp comm paste column od"
    " hexdump strings md5sum sha1sum sha256sum base64 nl tac rev awk cd sed"
    " expand unexpand fmt fold pr numfmt tsort gawk"
) | {"git diff", "git grep"}
_PERHAPS_READERS = word_set("man mawk nawk pushd")
_WRITERS = word_set("tee touch mkdir rm rmdir cp mv sed")
_SCRIPT_FIRST = word_set("grep egrep fgrep rg jq sed awk gawk mawk nawk") | {"git grep"}
_FILE_LAST = word_set("head tail wc ls stat cut sort diff")
_FIND_PATH_TESTS = ("-newer", "-anewer", "-cnewer", "-mnewer", "-samefile", "-path", "-wholename", "-lname")


@dataclass(frozen=True)
class Access:
    word: Word
    writes: bool
    is_sure: bool = True
    """False where the word may be an option's value, or the program may not be looked into."""
    if_folder: bool = False
    """It happens only where the word's parent is a folder."""


def family(words: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    """The program, with its subcommand if it is git or docker, and the arguments."""
    width = 2 if words[0].value in ("git", "docker") else 1
    return " ".join(word.value for word in words[:width]), words[width:]


def touches_files(words: Sequence[Word]) -> bool:
    name = family(words)[0]
    return name in _READERS or name in _WRITERS or name in _PERHAPS_READERS


def writes_files(words: Sequence[Word]) -> bool:
    name, arguments = family(words)
    return name in _WRITERS and not (name == "sed" and prints_lines(arguments))


def prints_lines(arguments: Sequence[Word]) -> bool:
    """Whether these are the arguments of `sed -n 1,5p`."""
    values = [word.value for word in arguments]
    is_print = len(values) > 1 and values[0] == "-n" and bool(re.fullmatch(r"\d+(,\d+)?p", values[1]))
    return is_print and not any(value.startswith("-") for value in values[2:])


def accesses(words: Sequence[Word]) -> list[Access]:
    if not touches_files(words):
        return []
    name, arguments = family(words)
    operands = _find_operands(arguments) if name == "find" else _operands(name, arguments)
    is_known = name not in _PERHAPS_READERS
    found = []
    for number, (word, is_sure) in enumerate(operands, 1):
        is_source = name == "sed" or (name in ("cp", "mv") and number < len(operands))
        if is_source or name not in _WRITERS:
            found.append(Access(word, False, is_sure and is_known))
        if writes_files(words):
            # A source counts as written to, but another operand's prompt can come before its deny rule.
            is_plain = name != "sed" or not any(word.value.startswith("-n") for word in arguments)
            found.append(Access(word, True, is_sure and is_plain and (name == "sed" or not is_source)))
    if name in ("cp", "mv") and operands:
        # The last operand may be a folder, into which the others go.
        inside = (f"{operands[-1][0].value}/{program(word)}" for word, _ in operands[:-1])
        found += [
            Access(Word(path, path), True, is_sure=False, if_folder=len(operands) == 2) for path in inside
        ]
    return found


def _operands(name: str, arguments: Sequence[Word]) -> list[tuple[Word, bool]]:
    split = split_options(arguments, OPTIONS.get(name, Options()))
    if split.unknown:
        return [
            (_path_in(word), word is arguments[-1] and _ends_in_file(name, arguments))
            for word in arguments
            if not word.value.startswith("-") or "=" in word.value
        ]
    has_script = name in _SCRIPT_FIRST and "-e" not in split.seen
    return [(word, True) for word in split.operands[has_script:] if word.value != "-"]


def _ends_in_file(name: str, arguments: Sequence[Word]) -> bool:
    """Whether the last word is a file, whatever the options before it mean."""
    if name not in _FILE_LAST or len(arguments) < 2 or arguments[-1].value.startswith("-"):
        return False
    # After a lone option, it could be that option's value.
    return not re.fullmatch(r"-[A-Za-z]+|--[\w-]+", arguments[-2].value)


def _path_in(word: Word) -> Word:
    value = word.value.partition("=")[2] if word.value.startswith("-") else word.value
    return Word(value, value, word.is_literal, word.has_glob)


def _find_operands(arguments: Sequence[Word]) -> list[tuple[Word, bool]]:
    roots = list(takewhile(lambda word: not word.value.startswith(("-", "(", "!")), arguments))
    pairs = pairwise(arguments)
    others = [word for test, word in pairs if test.value in (*_FIND_PATH_TESTS, "-L", "-H", "-P", "--")]
    return [(word, True) for word in roots] + [(word, False) for word in others]
