"""What a hook's command starts, and how to make it start a copy of the project. Nothing is executed."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rulerent.agents.protocol import Agent
from rulerent.disk.home import user_home
from rulerent.disk.inside import place_in
from rulerent.disk.reading import is_file

CODE_SUFFIXES = (".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".rb", ".pl")

_ROOT = "/\0"
"""Stands for the project in a word. No real path holds it."""

_ROOT_IN_ANY_SHELL = r"\$\(git rev-parse --show-toplevel[^)]*\)|`git rev-parse --show-toplevel`|\$\(pwd\)"
_RUNNER = re.compile(
    r"python[\d.]*|(?:ba|z|da)?sh|node|bunx?|deno|tsx|ts-node|ruby|perl|source|\."
    r"|uvx?|npx|pnpm|yarn|poetry|pipenv|pdm|hatch|pixi|mise|conda|env|timeout|nice"
)
_KEYWORDS = ("if", "then", "elif", "else", "do", "while", "!", "{", "exec", "export", "command", "time")
_UTILITY = re.compile(r"/.*bin/(?:[jy]q|[ef]?grep|rg|sed|awk|cat|echo|printf|test|git|tr|cut|head|true)")
_PATTERNS = re.compile(r"\[\[ .*? \]\]|(?:(?<=\sin)|(?<=;;))\s+\(?[^\s()]+\)")
"""Tests and `case` labels, in which a path after `|` is not a program."""
# With `args` there is no shell, and Claude Code fills in only these, and only when written with braces.
_PLACEHOLDER = re.compile(r"(\$\{CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA)\})")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-?][^}]*)?\})")


@dataclass(frozen=True)
class Start:
    """A script that the line starts, whether or not it exists."""

    runner: tuple[str, ...]
    """The words before it. There are none for a script that is started directly."""
    path: str
    """Absolute, or beginning with `~` or a variable."""


@dataclass
class Command:
    """Paths are relative to the project, except in `elsewhere`."""

    scripts: list[str] = field(default_factory=list)
    started_directly: list[str] = field(default_factory=list)
    """The scripts that have no interpreter before them."""
    arguments: list[str] = field(default_factory=list)
    """Files of the project that the scripts are given."""
    missing: list[str] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    """Scripts outside the project, or behind a variable, as written."""
    words: list[str] = field(default_factory=list)
    """Equal for two lines that differ only in quoting and in how they name the project."""
    starts: list[Start] = field(default_factory=list)


def shell_line(words: list[str]) -> str:
    """The line that does what a hook given as a program and `args` does."""
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    parts = [part for part in _PLACEHOLDER.split(word) if part] or [""]
    return "".join(f'"{part}"' if _PLACEHOLDER.fullmatch(part) else shlex.quote(part) for part in parts)


def for_copy(command: str, root: Path, agent: Agent, plugin: str | None) -> str:
    """`command`, with each way into the project at `root` leading into the copy that it is run in."""
    project = "$(git rev-parse --show-toplevel)" if agent == "codex" else "${CLAUDE_PROJECT_DIR}"
    spellings = "|".join(re.escape(spelling) for spelling in _spellings(root))
    command = _replace(command, rf"(?<![^\s\"'=:;&|(<>])(?:{spellings})(?![^\s\"'/:;&|)])", project)
    if plugin is None:
        return command
    folder = project if plugin == "." else project + "/" + re.sub(r'["$`\\]', r"\\\g<0>", plugin)
    return _replace(command, r"\$\{CLAUDE_PLUGIN_ROOT(?::?-[^}]*)?\}|\$CLAUDE_PLUGIN_ROOT\b", folder)


def _spellings(root: Path) -> list[str]:
    spellings, home = [], user_home()
    for path in (root.absolute(), root.resolve()):
        spellings.append(str(path))
        if home in path.parents:
            spellings += [f"{start}/{path.relative_to(home)}" for start in ("~", "$HOME", "${HOME}")]
    return [*spellings, *(spelling.replace(" ", "\\ ") for spelling in spellings)]


def _replace(command: str, pattern: str, expansion: str) -> str:
    """Puts `expansion` in double quotes, whatever quotes the match stands in."""

    def quoted(match: re.Match[str]) -> str:
        unclosed = re.sub(
            r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"]).*""", r"\1", command[: match.start()], flags=re.S
        )
        if unclosed.endswith('"'):
            return expansion
        return f"'\"{expansion}\"'" if unclosed.endswith("'") else f'"{expansion}"'

    return re.sub(pattern, quoted, command)


def read_command(line: str, root: Path, agent: Agent) -> Command:
    """`line` has been through `for_copy`."""
    reader = _Reader(root.resolve(), agent)
    reader.read(re.sub(_ROOT_IN_ANY_SHELL, _ROOT, line))
    return reader.found


def _simple_commands(line: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", ""), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if not word or word.strip(lexer.punctuation_chars):
                words.append(word)
            elif ">" in word or "<" in word:
                next(lexer, None)
            else:
                yield words
                words = []
    except ValueError:
        pass  # A quote that shlex cannot pair, as in a here-document. What came before still counts.
    yield words


class _Reader:
    def __init__(self, root: Path, agent: Agent) -> None:
        self.root = root
        self.found = Command()
        self.variables = {"PWD": _ROOT}
        if agent == "claude-code":
            self.variables["CLAUDE_PROJECT_DIR"] = _ROOT

    def read(self, line: str) -> None:
        self.found.words += _PATTERNS.findall(line)
        for written in _simple_commands(_PATTERNS.sub(" ; ", line)):
            words = [
                _VARIABLE.sub(lambda m: self.variables.get(m[1] or m[2], m[0]), word) for word in written
            ]
            self.found.words += words
            while words and (words[0] in _KEYWORDS or re.match(r"\w+=", words[0])):
                name, _, value = words.pop(0).partition("=")
                self.variables[name] = value
            if words:
                self._read_simple(words[0], words[1:])

    def _read_simple(self, program: str, arguments: list[str]) -> None:
        if program == "cd" and arguments:
            self.variables["PWD"] = self._from_cwd(arguments[-1])
        elif _RUNNER.fullmatch(posixpath.basename(program)):
            self._read_runner(program, arguments)
        elif re.fullmatch(r"[^*?]*/[^*?]+", program) and not _UTILITY.fullmatch(program):
            self._add_script([], program, arguments)

    def _read_runner(self, program: str, arguments: list[str]) -> None:
        first = program
        for index, word in enumerate(arguments):
            runner, rest = [first, *arguments[:index]], arguments[index + 1 :]
            if _RUNNER.fullmatch(posixpath.basename(word)) and word != ".":
                program = word
            elif re.fullmatch(r"-[a-z]*c", word) and program.endswith("sh") and rest:
                self.read(rest[0])
                return
            elif word == "-c" or (word in ("-e", "--eval") and not program.endswith("sh")):
                return
            elif word == "-m" and rest:
                stem = rest[0].replace(".", "/")
                for module in filter(self._is_file, (f"{stem}.py", f"{stem}/__main__.py")):
                    self._add_script([*runner, word], module, rest[1:])
                return
            elif word.endswith(CODE_SUFFIXES) or (
                self._is_file(word) and "." not in posixpath.basename(word)
            ):
                self._add_script(runner, word, rest)
                return

    def _add_script(self, runner: list[str], word: str, arguments: list[str]) -> None:
        self.found.starts.append(Start(tuple(runner), self._from_cwd(word).replace(_ROOT, str(self.root))))
        path = self._inside(word)
        if path is None:
            self.found.elsewhere.append(word.replace(_ROOT, "."))
        elif not self._is_file(word):
            self.found.missing.append(path)
        else:
            self.found.scripts.append(path)
            self.found.started_directly += [] if runner else [path]
            values = (argument.rpartition("=")[2] for argument in arguments)
            self.found.arguments += filter(None, map(self._inside, filter(self._is_file, values)))

    def _from_cwd(self, word: str) -> str:
        return word if word.startswith(("~", "$")) else posixpath.join(self.variables["PWD"], word)

    def _inside(self, word: str) -> str | None:
        path = self._from_cwd(word)
        if not path.startswith(_ROOT) or re.search("[$\0]", path.removeprefix(_ROOT)):
            return None
        return place_in(self.root, Path(str(self.root) + path.removeprefix(_ROOT)))

    def _is_file(self, word: str) -> bool:
        path = self._inside(word)
        return path is not None and is_file(self.root / path)
