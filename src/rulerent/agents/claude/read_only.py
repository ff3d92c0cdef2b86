"""The commands that Claude Code runs without a rule, because it holds that they only read."""

import re
from collections.abc import Sequence

from rulerent.agents.claude.operands import family, prints_lines
from rulerent.agents.claude.options import OPTIONS, Options, split_options
from rulerent.agents.claude.wrappers import WRAPPERS, past_transparent
from rulerent.syntax.commands import Command, Feature, Line, Word
from rulerent.syntax.words import word_set

_WITH_ANY_ARGUMENTS = word_set(
    "basename cal cat cmp column comm cut df diff dirname du echo expand expr false fmt fold free groups head"
    " hexdump id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac tail"
    " tr true tsort type uname unexpand uptime wc"
)
_WITH_KNOWN_OPTIONS = word_set(
    "base64 cd egrep fgrep file grep jq md5sum rg sha1sum sha256sum sort tree which"
)
_GIT_READERS = word_set("status log diff show blame ls-files rev-parse rev-list describe merge-base grep")
_WITH_GLOBS = word_set(
    "basename cat cmp column cut df diff dirname du echo egrep fgrep grep head hexdump ls md5sum nl od"
    " readlink realpath rev sha1sum sha256sum stat strings tac tail tr wc"
)
_EXACTLY = re.compile(
    r"pwd|whoami|hostname|arch|history|date( -[uI]| \+[%\w:-]+)*|uniq( -[cdu])?|ps( aux| -ef)?|ip addr"
    r"|ifconfig|(node|python3?) --version|node -v|docker (ps( -[aq]| --all)?|images)"
    r"|test -[defnrsz] [\w./][\w./-]*"
    r"|printf \w+|sed( -E)? s/\w+/\w*/g?|git (remote( -v)?|tag( -l)?|stash (list|show)|worktree list"
    r"|branch( -[arv]| -vv| --list| --show-current)?|reflog|shortlog)"
)
_PERHAPS = word_set(
    "arch claude date fd fdfind find help history hostname ifconfig info ip lsof man netstat pgrep ps"
    " printf pwd sed ss test tput uniq whoami xargs"
)
_PERHAPS_GIT = word_set(
    "branch cat-file config for-each-ref ls-remote reflog remote shortlog stash tag worktree"
)
_PERHAPS_DOCKER = word_set("images inspect logs ps")
_NEVER = re.compile(
    r"command -v |git branch [\w/]+$|git (branch -[dDmM]|tag v|stash( pop| push|$))|sort (.* )?-o |sed -i"
    r"|uniq( -[cdu])? [\w.][\w./-]*$"
)
_XARGS = re.compile(r"xargs( -[0r]| -[nP] ?\d+| -I ?\{\})* [A-Za-z]")
_FIND = re.compile(
    r"find( [\w./]+)*( (-i?name|-path) \S+| -type [fd]| -m(ax|in)depth \d+| -not| -o| -print"
    r"| -empty| -mtime [+-]?\d+| -size [+-]?\d+[kM]?)*"
)


_DISQUALIFYING = frozenset((Feature.COMMENT, Feature.NEGATION, Feature.CONDITIONAL, Feature.HEREDOC))
_QUOTED = re.compile(r"'[^']*'|\"(?:[^\"\\]|\\.)*\"", re.DOTALL)


def admits_read_only(line: Line) -> bool | None:
    """The list applies only within a plain line. A line break is enough to make `ls` prompt."""
    bare = _QUOTED.sub("_", line.text)
    if line.features & _DISQUALIFYING or any(command.assignments for command in line.commands):
        return False
    if re.search(r"\n|&>|<<<|(?<!\\);\s*$", bare) or not bare.isascii() or Feature.TEST in line.features:
        return False
    is_odd = line.features - {Feature.PIPE} or re.search(r"(?<!\w)~|[!\\{}$\[\]]|\|&|>\|", bare)
    has_wrapper = any(len(past_transparent(each.words)) < len(each.words) for each in line.commands)
    return None if is_odd or has_wrapper or "\n" in line.text else True


def is_read_only(command: Command, admitted: bool | None) -> bool | None:
    """None for a program that is read-only in some forms, where this form was not tried."""
    words = past_transparent(command.words)
    if not words:
        return None
    verdict = _judge(words)
    if verdict is False or admitted is False:
        return False
    if any(word.raw == "$HOME" for word in words):
        return False
    has_glob = any(word.has_glob for word in words) and words[0].value not in _WITH_GLOBS
    is_odd = any(re.search(r"[$`]|\{.*(,|\.\.)", word.value) for word in words)
    return None if has_glob or is_odd else verdict and admitted


def _may_only_read(word: str) -> bool:
    known = (_WITH_ANY_ARGUMENTS, _WITH_KNOWN_OPTIONS, _PERHAPS, WRAPPERS)
    return any(word in names for names in known)


def _judge(words: Sequence[Word]) -> bool | None:
    program, text = words[0].value, " ".join(word.value.replace(" ", "_") for word in words)
    name, arguments = family(words)
    subcommand = name.partition(" ")[2]
    if program in _WITH_ANY_ARGUMENTS or _EXACTLY.fullmatch(text) or _FIND.fullmatch(text):
        return True
    if program == "sed" and prints_lines(arguments):
        return True
    if _NEVER.match(text):
        return False
    if _XARGS.match(text) and not any(_may_only_read(word.value) for word in words[1:]):
        return False
    if program == "jq" and (not arguments or "env" in text.lower()):
        return None
    if program in _WITH_KNOWN_OPTIONS or (program == "git" and subcommand in _GIT_READERS):
        return None if split_options(arguments, OPTIONS.get(name, Options())).unknown else True
    perhaps = {"git": _PERHAPS_GIT, "docker": _PERHAPS_DOCKER}.get(program, ())
    is_wrapper = program in ("timeout", "stdbuf", "command", "builtin", "noglob") and text != program
    return None if program in _PERHAPS or subcommand in perhaps or is_wrapper else False
