"""A command line as Claude Code reads it, before any rule is consulted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rulerent.agents.claude.forms import Forms, allowed_forms, guarded_forms
from rulerent.agents.claude.operands import Access, accesses
from rulerent.agents.claude.read_only import is_read_only
from rulerent.agents.claude.rulebook import LONGEST_CACHED
from rulerent.agents.claude.steps import Step, maybe
from rulerent.agents.claude.wrappers import layers, past_transparent, program
from rulerent.syntax.commands import Command, Feature, Line, Word, parse_line
from rulerent.syntax.words import word_set

_UNCHECKABLE = frozenset(
    Feature[name]
    for name in word_set(
        "SUBSHELL GROUP LOOP CASE FUNCTION SUBSTITUTION VARIABLE BRACES ESCAPE_CODES LIVE_HEREDOC BACKGROUND"
    )
)
_PERHAPS_UNCHECKABLE = frozenset(
    Feature[name] for name in word_set("TEST ASSIGNMENT QUOTED_VARIABLE OTHER ERROR")
)
_STARTERS = word_set(
    "eval exec source . watch chrt flock ionice nsenter script setsid strace taskset unshare"
)
_PERHAPS_STARTERS = word_set(
    "alias bind enable hash let mapfile readarray trap declare local typeset export readonly unset shopt set"
    " read fc compgen complete coproc builtin noglob nocorrect ltrace wait getopts pushd popd timeout nice"
    " stdbuf time command do done then else elif fi esac in"
)
_ODD_TEXT = re.compile(
    r"\\[ \t]|\S\\\n|[\x00-\x08\x0b-\x1f\x7f]|[^\S \t\n]|[\u200b-\u200f\ufeff]|~\[|(^|\s)=\w|/proc/|<\d*-\d*>"
    r"|\{[^{}]*['\"][^{}]*\}(?!['\"])|\$\["
)
_HOME = Word("~", "~")


@dataclass(frozen=True)
class Part:
    command: Command
    guarded: Forms
    allowed: Forms
    is_read_only: bool | None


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


def read_script(text: str) -> Script:
    return _cached(text) if len(text) <= LONGEST_CACHED else _read(text)


def _read(text: str) -> Script:
    line = parse_line(text.strip())
    obstacle = min(_obstacles(line), key=lambda step: not step.is_sure, default=None)
    parts = (Part(c, guarded_forms(c), allowed_forms(c), is_read_only(c, line)) for c in line.commands)
    programs = tuple(past_transparent(command.words) for command in line.commands if command.words)
    redirects = [
        Access(redirect.target, ">" in redirect.operator)
        for redirect in line.redirects
        if redirect.names_file and redirect.target.value != "/dev/null"
    ]
    found = [*(access for words in programs for access in _accesses(words)), *redirects]
    if obstacle:
        found = [replace(access, is_sure=False) for access in found]
    changes = tuple(words[1] if words[1:] else _HOME for words in programs if words[0].value == "cd")
    return Script(
        line,
        tuple(parts),
        obstacle,
        programs,
        tuple(found),
        tuple(access for access in redirects if access.writes),
        changes,
        len(changes) == 1
        and bool(re.match(r"cd [^;&|\n]+(&&|$)[^;\n]*$", line.text))
        and "||" not in line.text,
        any(program(word) in ("rm", "rmdir") for words in programs for word in words),
    )


_cached = lru_cache(4096)(_read)


def _accesses(words: Sequence[Word]) -> list[Access]:
    if words[0].value == "cd" and not words[1:]:
        return [Access(_HOME, False)]
    if words[0].value not in ("env", "builtin", "noglob", "command", "time"):
        return accesses(words)
    return [replace(access, is_sure=False) for access in accesses(list(layers(words))[-1])]


def _obstacles(line: Line) -> Iterator[Step]:
    features = sorted(line.features)
    # Claude Code follows variables that the line itself sets, and a grammar in trouble invents structure.
    is_clear = not line.features & {Feature.ERROR, Feature.OTHER, Feature.ASSIGNMENT}
    for feature in features:
        if feature in _UNCHECKABLE and is_clear and not _may_be_followed(feature, line):
            yield _prompt(feature)
        elif feature in _UNCHECKABLE or feature in _PERHAPS_UNCHECKABLE:
            yield _perhaps(feature)
    if Feature.ERROR in features and _has_open_quote(line.text):
        yield _prompt("an unclosed quote")
    if _ODD_TEXT.search(line.text) or not line.commands:
        yield _perhaps("unusual text")
    for command in line.commands:
        yield from _command_obstacles(command)


def _command_obstacles(command: Command) -> Iterator[Step]:
    if any(re.search(r"\n\s*#", word.value) for word in command.words):
        yield _perhaps("a quoted line that starts with #")
    if any(re.match(r"(IFS|PS4|LANG|LC_\w+)=", w.raw) or not w.is_literal for w in command.assignments):
        yield _perhaps("this assignment")
    if not command.words:
        yield _perhaps("a command without a name")
        return
    words = past_transparent(command.words)
    name, values = words[0].value, [word.value for word in words[1:]]
    inner = {program(layer[0]) for layer in layers(words)}
    if name in _STARTERS and values:
        yield _prompt(f"`{name}`, which starts other commands")
    elif inner & (_STARTERS | _PERHAPS_STARTERS) and not (name == "command" and values[:1] == ["-v"]):
        yield _perhaps(f"`{name}`")
    elif not words[0].is_literal or words[0].has_glob or not re.match(r"[\w./~:]", name):
        yield _perhaps("this program name")
    elif "find" in inner and (action := next(filter(_FIND_ACTION.fullmatch, values), None)):
        yield _prompt(f"`find {action}`") if name == "find" else _perhaps(f"`find {action}`")
    elif "find" in inner and any(word.has_glob for word in words):
        yield _perhaps("`find` with an unquoted glob")
    elif inner & {"jq", "awk", "gawk", "printf", "test"} and any(map(_RISKY_ARGUMENT.search, values)):
        yield _perhaps(f"this use of `{name}`")


_FIND_ACTION = re.compile(r"-(exec|execdir|ok|okdir|delete|fprint0?|fprintf|fls)")
_RISKY_ARGUMENT = re.compile(
    r"system|getline|^-[a-zA-Z]*[fLv]$(?<!^-f)|^--\w*-?file|include|import|^-v|print.*[|>]"
)


def _may_be_followed(feature: Feature, line: Line) -> bool:
    """Forms of a feature that Claude Code was not seen to refuse."""
    if feature is Feature.SUBSTITUTION:
        return bool(re.search(r"\"[^\"]+(\$\(|`)|[)`][^\"]+\"|=\"?(\$\(|`)|\$\(cat <<", line.text))
    if feature is Feature.VARIABLE:
        return bool(re.search(r"\b(export|declare|local|readonly|read)\b|\$\{HOME\}x", line.text))
    return False


def _has_open_quote(text: str) -> bool:
    closed = re.sub(r"\\.|'[^']*'|\"(?:[^\"\\]|\\.)*\"", "", text, flags=re.DOTALL)
    return not re.search(r"<<|#|\$", text) and bool(re.search("['\"]", closed))


def _prompt(what: str) -> Step:
    return Step(
        "ask", f"Claude Code cannot check a command with {what}, so a rule for its start does not help."
    )


def _perhaps(what: str) -> Step:
    return maybe("ask", f"It is not known how Claude Code treats a command with {what}.")
