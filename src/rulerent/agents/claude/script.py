"""A command line as Claude Code reads it, before any rule is consulted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rulerent.agents.claude.forms import Forms, allowed_forms, guarded_forms
from rulerent.agents.claude.obstacles import obstacle_in
from rulerent.agents.claude.operands import Access, accesses
from rulerent.agents.claude.read_only import admits_read_only, is_read_only
from rulerent.agents.claude.rulebook import LONGEST_CACHED
from rulerent.agents.claude.steps import Step
from rulerent.agents.claude.wrappers import WRAPPERS, layers, past_transparent, program
from rulerent.syntax.commands import Command, Line, Word, parse_line

_LONGEST = 10_000
_MOST_WRAPPERS = 30

_LEADING_CD = re.compile(r"cd [^;&|\n]+(&&(?!.*\|\|)[^;\n]*)?")
_DEVICES = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_HOME = Word("~", "~")


@dataclass(frozen=True)
class Part:
    command: Command
    guarded: Forms
    allowed: Forms
    is_read_only: bool | None
    admits_edits: bool
    """Mode acceptEdits may prompt for a line with a line break, a last semicolon or an accent."""


@dataclass(frozen=True)
class Script:
    line: Line
    parts: tuple[Part, ...]
    obstacle: Step | None
    """What keeps Claude Code from checking the line part by part."""
    programs: tuple[Sequence[Word], ...]
    """The words of each part, without the wrappers that hide no files."""
    accesses: tuple[Access, ...]
    outputs: tuple[Access, ...]
    """Those of the accesses that are redirections to a file."""
    folder_changes: tuple[Word, ...]
    starts_with_cd: bool
    removes: bool


def is_modelled(text: str) -> bool:
    """Claude Code stops parsing at some length, and a tower of wrappers would take long to unwrap."""
    is_short = len(text) <= _LONGEST
    return is_short and sum(word.rpartition("/")[2] in WRAPPERS for word in text.split()) <= _MOST_WRAPPERS


def read_script(text: str) -> Script:
    return _cached(text) if len(text) <= LONGEST_CACHED else _read(text)


def _read(text: str) -> Script:
    line = parse_line(text.strip())
    obstacle = obstacle_in(line)
    admitted = admits_read_only(replace(line, text=text))
    edits = text.isascii() and not re.search(r"\n|;\s*$", text)
    parts = (
        Part(
            command,
            guarded_forms(command),
            allowed_forms(command),
            is_read_only(command, admitted),
            edits,
        )
        for command in line.commands
    )
    programs = tuple(past_transparent(command.words) for command in line.commands if command.words)
    redirects = [
        Access(redirect.target, ">" in redirect.operator)
        for redirect in line.redirects
        if redirect.names_file and redirect.target.value != "/dev/null"
    ]
    found = [*(access for words in programs for access in _accesses(words)), *redirects]
    found = [
        replace(each, is_sure=False) if obstacle or each.word.value in _DEVICES else each for each in found
    ]
    changes = tuple(words[1] if words[1:] else _HOME for words in programs if words[0].value == "cd")
    return Script(
        line,
        tuple(parts),
        obstacle,
        programs,
        accesses=tuple(found),
        outputs=tuple(access for access in redirects if access.writes),
        folder_changes=changes,
        starts_with_cd=len(changes) == 1 and bool(_LEADING_CD.fullmatch(line.text)),
        removes=any(program(word) in ("rm", "rmdir") for words in programs for word in words),
    )


_cached = lru_cache(4096)(_read)


def _accesses(words: Sequence[Word]) -> list[Access]:
    if words[0].value == "cd" and not words[1:]:
        return [Access(_HOME, False)]
    seen = words
    if program(words[0]) in ("env", "builtin", "noglob", "command", "time"):
        seen = list(layers(words))[-1]
    if "/" in seen[0].value and program(seen[0]) in ("rm", "rmdir", "tee", "cp", "mv"):
        seen = [Word(program(seen[0]), program(seen[0])), *seen[1:]]
    return [access if seen is words else replace(access, is_sure=False) for access in accesses(seen)]
