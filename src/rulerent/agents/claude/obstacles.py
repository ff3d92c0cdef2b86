"""What keeps Claude Code from checking a command line part by part, so that it asks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rulerent.agents.claude.steps import Step, brief, maybe
from rulerent.agents.claude.wrappers import is_harmless, layers, past_transparent, program
from rulerent.syntax.commands import Command, Feature, Line, Word
from rulerent.syntax.words import word_set

_UNCHECKABLE = frozenset(
    Feature[name]
    for name in word_set(
        "SUBSHELL GROUP CASE FUNCTION SUBSTITUTION VARIABLE BRACES ESCAPE_CODES LIVE_HEREDOC BACKGROUND"
    )
)
# Claude Code follows variables that the line itself sets, and a grammar in trouble invents structure.
_CLOUDING = frozenset((Feature.ASSIGNMENT, Feature.OTHER, Feature.ERROR))
_PERHAPS_UNCHECKABLE = _CLOUDING | {Feature.LOOP, Feature.QUOTED_VARIABLE}
_FOLLOWED = {
    Feature.SUBSTITUTION: re.compile(r"\"[^\"]+(\$\(|`)|[)`][^\"]+\"|=\"?(\$\(|`)|\$\(cat <<"),
    Feature.VARIABLE: re.compile(r"\b(export|declare|local|readonly|read)\b"),
}
"""Where Claude Code may look into a feature after all."""

_ODD_TEXT = re.compile(
    r"""
    \\[ \t] | \S\\\n                                # escaped white space
    | [\x00-\x08\x0b-\x1f\x7f\u200b-\u200f\ufeff] | [^\S \t\n]
    | ~\[ | (^|\s)=\w | <\d*-\d*> | \$\[            # syntax of zsh, or of old shells
    | \{[^{}]*['"][^{}]*\}(?!['"])                  # quotes within braces
    | <<-?\s*['"]?\w+\b['"]?[ \t]*[^\s'"]           # more after a here-document's marker
    | /proc/ | ![ \t]*\n
    """,
    re.VERBOSE,
)
_LEADING_REDIRECT = re.compile(r"(^|[;\n|]|&&)\s*\d?[<>]")

_STARTERS = word_set(
    "eval exec source . watch chrt flock ionice nsenter script setsid strace taskset unshare"
)
_PERHAPS_STARTERS = word_set(
    "alias bind enable hash let mapfile readarray trap declare local typeset export readonly unset shopt set"
    " read fc compgen complete coproc builtin noglob nocorrect ltrace wait getopts pushd popd timeout nice"
    " stdbuf time command env do done then else elif fi esac in"
)
_PLAIN_BUILTIN = re.compile(
    r"command -v [\w.-]+|set -[eux]+(o pipefail)?|env|wait|\[\[? -[defz] [\w./-]+ \]\]?"
    r"|export (?!PATH|IFS|PS\d|LD_|BASH|GIT_|LANG|LC_|HOME|ENV)[A-Z]\w*=[\w./:-]+"
)
_FIND_ACTION = re.compile(r"-(exec|execdir|ok|okdir|delete|fprint0?|fprintf|fls|files0-from)")
_RISKY_ARGUMENTS = {
    "awk": re.compile(r"system|getline|^-[^F]|\||@"),
    "jq": re.compile(r"system|include|import|^-[a-zA-Z]*[fL]|^--\w*-?(file|path)"),
    "printf": re.compile(r"^-|%[^s%]|\["),
    "test": re.compile(r"^-[vRaot]$|^[=!]|\[|^-\w\w"),
    "cd": re.compile(r"^-."),
}
_GLOB_SHY = ("find", "awk", "sed", "jq", "printf", "test", "cd")


def obstacle_in(line: Line) -> Step | None:
    """A sure one where there is any."""
    return min(_obstacles(line), key=lambda step: not step.is_sure, default=None)


def _obstacles(line: Line) -> Iterator[Step]:
    for feature in sorted(line.features & (_UNCHECKABLE | _PERHAPS_UNCHECKABLE)):
        may_be_followed = feature in _FOLLOWED and _FOLLOWED[feature].search(line.text)
        is_sure = feature in _UNCHECKABLE and not may_be_followed and not line.features & _CLOUDING
        yield _prompt(feature) if is_sure else _perhaps(feature)
    if Feature.ERROR in line.features and _has_open_quote(line.text):
        yield _prompt("an unclosed quote")
    has_odd_redirect = line.redirects and (
        Feature.COMMENT in line.features or _LEADING_REDIRECT.search(line.text)
    )
    if _ODD_TEXT.search(line.text) or has_odd_redirect or not line.commands:
        yield _perhaps("unusual text")
    if re.search(r"\bexport ", line.text) and (line.redirects or re.search(r"\bcd\b", line.text)):
        yield _perhaps("`export` beside a cd or a redirection")
    if {Feature.HEREDOC, Feature.PIPE} <= line.features:
        yield _perhaps("a here-document in a pipeline")
    if Feature.TEST in line.features and line.redirects:
        yield _perhaps("a test in brackets beside a redirection")
    for command in line.commands:
        yield from _in_words(command)
        words = past_transparent(command.words)
        if words and not _PLAIN_BUILTIN.fullmatch(command.text):
            yield from _in_program(words)


def _in_words(command: Command) -> Iterator[Step]:
    if not command.words:
        yield _perhaps("no program name")
    if any(re.search(r"\n\s*#", word.value) for word in command.words):
        yield _perhaps("a quoted line that starts with #")
    for word in command.assignments:
        if not word.is_literal or (re.match(r"(IFS|PS4|LANG|LC_\w+)=", word.raw) and not is_harmless(word)):
            yield _perhaps(brief(word.raw))
    for before, word in pairwise(command.words):
        if word.raw.startswith('"$(cat <<') and not before.raw.startswith("-"):
            yield _perhaps("a here-document as an operand")


def _in_program(words: Sequence[Word]) -> Iterator[Step]:
    name, started = words[0].value, list(layers(words))
    if name in _STARTERS and words[1:]:
        yield _prompt(f"`{name}`")
    if not words[0].is_literal or words[0].has_glob or not re.match(r"[\w./~:]", name):
        yield _perhaps(f"the program name {brief(name)}")
    is_hidden = any(program(layer[0]) in _STARTERS for layer in started)
    if is_hidden or program(started[-1][0]) in _PERHAPS_STARTERS:
        yield _perhaps(brief(name))
    inner, arguments = program(started[-1][0]), started[-1][1:]
    actions = [word.value for word in arguments if inner == "find" and _FIND_ACTION.fullmatch(word.value)]
    if actions:
        yield _prompt(f"`find {actions[0]}`") if name == "find" else _perhaps(f"`find {actions[0]}`")
    if _has_risky_arguments(inner.replace("gawk", "awk"), arguments):
        yield _perhaps(f"this use of `{inner}`")


def _has_risky_arguments(name: str, arguments: Sequence[Word]) -> bool:
    if name in _GLOB_SHY and any(word.has_glob for word in arguments):
        return True
    if name == "cd" and len(arguments) > 1:
        return True
    return name in _RISKY_ARGUMENTS and any(_RISKY_ARGUMENTS[name].search(word.value) for word in arguments)


def _has_open_quote(text: str) -> bool:
    closed = re.sub(r"\\.|'[^']*'|\"(?:[^\"\\]|\\.)*\"", "", text, flags=re.DOTALL)
    return not re.search(r"<<|#|\$", text) and bool(re.search("['\"]", closed))


def _prompt(what: str) -> Step:
    return Step("ask", f"Claude Code cannot check a command with {what} against a pattern, so it asks.")


def _perhaps(what: str) -> Step:
    return maybe("ask", f"It is not known how Claude Code treats a command with {what}.")
