"""How Codex reads a shell script: the commands that rules see, and those that it holds to be dangerous."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, takewhile

from tree_sitter import Node

from rulerent.syntax.trees import is_tractable, parse, text, walk
from rulerent.syntax.words import word_set

Words = tuple[str, ...]
SHELLS = ("bash", "zsh", "sh")
LONGEST = 200_000
"""The longest script that is parsed. Its tree takes about 200 bytes for each character."""

_JOINERS = ("&&", "||", ";", "|")
_CHAINS = word_set("program list pipeline")
_MAY_EXPAND = re.compile(r"^=|[{}*?\[\]\\~^#$`]")
_ESCAPE_IN_QUOTES = re.compile(r'\\[$`"\\\n]')
_DEEPEST = 8
_MOST_PIPES = 5000
_LONGEST_CACHED = 2000
_REMEMBERED = 2048


def is_tangled(script: str) -> bool:
    """The time to parse it would grow with the square of its length."""
    return script.count("|") > _MOST_PIPES or not is_tractable("bash", script.encode(errors="replace"))


def plain_commands(script: str) -> tuple[Words, ...]:
    """The commands of a chain of literal words; none for any other script, which Codex takes whole."""
    return (_cached_commands if len(script) <= _LONGEST_CACHED else _plain_commands)(script)


def is_dangerous(words: Words) -> bool:
    """A forced `rm`, also behind `sudo`, `env`, `trap` or a shell. Codex asks, where no rule speaks."""
    is_short = len(words) + sum(map(len, words)) <= _LONGEST_CACHED
    return (_cached_danger if is_short else _is_dangerous)(words)


def _plain_commands(script: str) -> tuple[Words, ...]:
    root = _tree(script)
    commands = []
    for node in walk(root, stop=lambda node: node.type == "command"):
        if node.type == "command":
            words = [_literal(child) for child in node.children]
            if None in words or node.children[0].children[0].type != "word":
                return ()
            commands.append(tuple(word or "" for word in words))
        elif node.type not in _CHAINS or not all(map(_may_join, node.children)):
            return ()
    return () if root.has_error else tuple(commands)


def _is_dangerous(words: Words, depth: int = 0) -> bool:
    if depth > _DEEPEST:
        return True
    return _is_forced_rm(words) or any(_is_dangerous(inner, depth + 1) for inner in _wrapped(words))


_cached_commands = lru_cache(_REMEMBERED)(_plain_commands)
_cached_danger = lru_cache(_REMEMBERED)(_is_dangerous)


def _is_forced_rm(words: Words) -> bool:
    options = takewhile(lambda word: word != "--", words[1:])
    return _program(words) == "rm" and any(re.match(r"--force\Z|-(?!-).*f", word, re.S) for word in options)


def _wrapped(words: Words) -> Iterator[Words]:
    program, rest = _program(words), words[1:]
    if program == "sudo":
        yield rest
    elif program == "env":
        yield _past_dashes(
            tuple(dropwhile(re.compile(r"-i\Z|--ignore-environment\Z|[^-=][^=]*=").match, rest))
        )
    elif program == "trap" and (action := _past_dashes(rest)) and not action[0].startswith("-"):
        yield ("sh", "-c", action[0])
    elif posixpath.splitext(program)[0] in SHELLS and len(rest) == 2 and rest[0] in ("-c", "-lc"):
        yield from _literal_commands(rest[1])


def _literal_commands(script: str) -> Iterator[Words]:
    """Every command with a literal name, however deep, less the words that are not literal."""
    root = _tree(script)
    for node in () if root.has_error else walk(root):
        name = node.child_by_field_name("name") if node.type == "command" else None
        if name and _literal(name) is not None:
            words = (_literal(child) for child in node.named_children if child.start_byte >= name.start_byte)
            yield tuple(word for word in words if word is not None)


def _literal(node: Node) -> str | None:
    written = text(node)
    if node.type in ("word", "number"):
        return None if node.named_children or _MAY_EXPAND.search(written) else written
    if node.type == "raw_string":
        return written[1:-1]
    if node.type == "string":
        is_plain = all(child.type in ('"', "string_content") for child in node.children)
        return written[1:-1] if is_plain and not _ESCAPE_IN_QUOTES.search(written[1:-1]) else None
    if node.type not in ("command_name", "concatenation"):
        return None
    parts = [_literal(child) for child in node.children]
    return None if None in parts else "".join(filter(None, parts)) or None


def _may_join(node: Node) -> bool:
    return node.is_named or node.type in _JOINERS or not node.type.strip()


def _tree(script: str) -> Node:
    return parse("bash", script.encode(errors="replace"))


def _program(words: Sequence[str]) -> str:
    return posixpath.basename(words[0]) if words else ""


def _past_dashes(words: Words) -> Words:
    return words[1:] if words[:1] == ("--",) else words
