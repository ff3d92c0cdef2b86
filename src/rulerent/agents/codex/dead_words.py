"""Words of a pattern that look as if they matched a command, and do not."""

import posixpath
import re
from dataclasses import dataclass

from rulerent.agents.codex.prefix import Entry
from rulerent.agents.codex.shell import SHELLS
from rulerent.syntax.words import word_set

_OPERATORS = word_set("| || && ; & > >> < 2>&1")
_HAS_SUBCOMMANDS = word_set("aws bun cargo docker gh git go helm kubectl npm pip pnpm terraform uv yarn")
_PLAIN_WORDS = re.compile(r"[\w./:=-]+(?: +[\w./:=-]+)+")


@dataclass(frozen=True)
class DeadWord:
    code: str
    fault: str
    remedy: str


def dead_word(entry: Entry) -> DeadWord | None:
    """Codex saves approved commands as allow rules, quoted globs and all, so those are judged mildly."""
    is_shell = any(posixpath.basename(program) in SHELLS for program in entry.pattern[0])
    for index, choices in enumerate(entry.pattern):
        is_script = is_shell and index == 2 and bool({"-c", "-lc"} & {*entry.pattern[1]})
        for word in () if is_script else choices:
            if dead := _judge(entry, index, word):
                return dead
    return None


def _judge(entry: Entry, index: int, word: str) -> DeadWord | None:
    guards = entry.decision != "allow"
    is_last = index == len(entry.pattern) - 1
    if "*" in word and (guards or index == 0 or (is_last and re.fullmatch(r"\*+|[\w-]+:\*", word))):
        return DeadWord(
            "codex-wildcard",
            f"`*` is no wildcard, and a command with an unquoted `*` meets no rule, so {word!r} "
            "matches only that very text in quotes",
            "A pattern matches any further words by itself: end it sooner, or list the alternatives.",
        )
    if _is_joined(entry, index, word):
        words = ", ".join(f'"{part}"' for part in word.split())
        return DeadWord(
            "codex-joined-words",
            f"Each string is compared with one word, so {word!r} matches only that text in quotes",
            f"Write {words}.",
        )
    if guards and (word in _OPERATORS or re.match(r"~(?:/|$)|\$[\w{]", word)):
        return DeadWord(
            "codex-shell-syntax",
            f"Rules never see an unquoted {word!r}: Codex splits a chain at its operators, and matches "
            "no rule to a command with a redirection or an expansion",
            "End the pattern before that word, or guard the command with a hook.",
        )
    return None


def _is_joined(entry: Entry, index: int, word: str) -> bool:
    if not _PLAIN_WORDS.fullmatch(word):
        return False
    if index == 0:
        return not word.startswith("/")
    if index == 1 and _HAS_SUBCOMMANDS.issuperset(entry.pattern[0]):
        return True
    return entry.decision != "allow" and word.startswith("-")
