"""The commands that Claude Code runs without a rule, because it holds that they only read."""

import re
from collections.abc import Sequence

from rulerent.agents.claude.operands import family, prints_lines
from rulerent.agents.claude.options import OPTIONS, Options, split_options
from rulerent.agents.claude.wrappers import past_transparent
from rulerent.syntax.commands import Command, Feature, Line, Word
from rulerent.syntax.words import word_set

_WITH_ANY_ARGUMENTS = word_set(
    "basename cal cat cmp column comm cut df diff dirname du echo expand expr false fmt fold free groups head"
    " hexdump id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac tail"
    " tr true tsort type uname unexpand uptime wc which"
)
_WITH_KNOWN_OPTIONS = word_set(
    "base64 cd egrep fgrep file grep jq md5sum printf rg sha1sum sha256sum sort tree"
)
_GIT_READERS = word_set("status log diff show blame ls-files rev-parse rev-list describe merge-base grep")
_WITH_GLOBS = word_set("ls cat head tail wc grep echo")
_EXACTLY = re.compile(
    r"pwd|whoami|hostname|arch|history|date( -u| \+[%\w:-]+)*|uniq( -c)?|ps aux|ip addr|ifconfig"
    r"|(node|python3?) --version|node -v|docker (ps( -a)?|images)|test -[def] [\w./-]+"
    r"|git (branch( -a| --show-current)?|remote( -v)?|tag( -l)?|stash list|worktree list|reflog)"
)
_PERHAPS = word_set(
    "alias arch claude date fd fdfind find help history hostname ifconfig info ip lsof man netstat pgrep ps"
    " pwd pyright sed ss test tput uniq whoami xargs"
)
_PERHAPS_GIT = word_set(
    "branch cat-file config for-each-ref ls-remote reflog remote shortlog stash tag worktree"
)
_PERHAPS_DOCKER = word_set("images inspect logs ps")
_NEVER = re.compile(
    r"git branch [\w/]+$|git (branch -[dDmM]|tag v|stash( pop| push|$))|sort (.* )?-o |sed -i"
)
_FIND = re.compile(
    r"find( [\w./]+)*( (-i?name|-path) \S+| -type [fd]| -m(ax|in)depth \d+| -not| -o| -print)*"
)


def is_read_only(command: Command, line: Line) -> bool | None:
    """None for a program that is read-only in some forms, where this form was not tried."""
    words = past_transparent(command.words)
    if not words:
        return None
    verdict = _judge(words)
    if not verdict:
        return verdict
    if command.assignments or any(word.raw == "$HOME" for word in words):
        return False
    is_wrapped = len(words) < len(command.words)
    has_glob = any(word.has_glob for word in words) and words[0].value not in _WITH_GLOBS
    is_odd = any(not word.is_literal or re.search(r"[$`\n]|\{.*(,|\.\.)", word.value) for word in words)
    has_input = Feature.HEREDOC in line.features or any(each.operator == "<<<" for each in line.redirects)
    return None if is_wrapped or has_glob or is_odd or has_input else True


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
    if program in _WITH_KNOWN_OPTIONS or (program == "git" and subcommand in _GIT_READERS):
        return None if split_options(arguments, OPTIONS.get(name, Options())).unknown else True
    perhaps = {"git": _PERHAPS_GIT, "docker": _PERHAPS_DOCKER}.get(program, ())
    is_wrapper = program in ("timeout", "nice", "stdbuf", "command", "builtin", "noglob") and text != program
    return None if program in _PERHAPS or subcommand in perhaps or is_wrapper else False
