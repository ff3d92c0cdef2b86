"""The languages in which rules are found, and how a file's language is told."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from rulerent.syntax.site import Survey
from rulerent.syntax.words import word_set


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    finder: str
    """`module:function` below `rulerent.syntax`. It is loaded on first use."""
    grammar: str | None = None
    checker: str | None = None
    """A function that raises ValueError on text that the language refuses."""
    check_command: tuple[str, ...] = ()
    """The language's own check, where that is another program. It is given the file's path."""
    interpreters: str = "(?!)"
    is_data: bool = False
    parses_as_it_runs: bool = False
    """A run that leaves early never meets a later syntax error."""
    no_op: str = ""
    """A statement that does nothing."""
    sabotage: bytes = b"\x00 [({ \\"
    """Content that no reader of the language can take for the original."""

    def survey(self, source: bytes, eager: bool = False) -> Survey:
        finder: Callable[[bytes, bool], Survey] = _load(self.finder)
        return finder(source, eager)

    def syntax_error(self, source: bytes) -> str | None:
        try:
            if self.checker:
                _load(self.checker)(source)
        except (ValueError, RecursionError) as error:
            return str(error)
        return None


def _load(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return getattr(import_module(f"rulerent.syntax.{module}"), name)


LINES = Language("pattern list", (), "lines:survey_lines", is_data=True, sabotage=b".\n[\n")
_JS_SABOTAGE = b"process.exit(97);\n"
LANGUAGES = (
    Language(
        "Python",
        (".py",),
        "code.python:survey",
        "python",
        "code.python:check",
        interpreters=r"python[\d.]*|uv",
        no_op="pass",
        sabotage=b"__import__('os')._exit(97)\n",
    ),
    Language(
        "JavaScript",
        (".js", ".mjs", ".cjs"),
        "code.javascript:survey",
        "javascript",
        check_command=("node", "--check"),
        interpreters="node|nodejs",
        no_op=";",
        sabotage=_JS_SABOTAGE,
    ),
    Language(
        "TypeScript",
        (".ts", ".mts", ".cts"),
        "code.javascript:survey_typescript",
        "typescript:language_typescript",
        interpreters="bun|deno|tsx|ts-node",
        no_op=";",
        sabotage=_JS_SABOTAGE,
    ),
    Language(
        "shell",
        (".sh", ".bash", ".zsh"),
        "shell.survey:survey",
        "bash",
        check_command=("bash", "-O", "extglob", "-n"),
        interpreters="(ba|da|z|k)?sh",
        no_op=":",
        parses_as_it_runs=True,
        sabotage=b"exit 97\n",
    ),
    Language("JSON", (".json",), "data.json_file:survey", "json", "data.json_file:check", is_data=True),
    Language(
        "YAML", (".yaml", ".yml"), "data.yaml_file:survey", "yaml", "data.yaml_file:check", is_data=True
    ),
    Language("TOML", (".toml",), "data.toml_file:survey", "toml", "data.toml_file:check", is_data=True),
)
_UNREAD = word_set(
    ".rb .go .rs .pl .php .lua .ps1 .java .c .cpp .cs .swift .kt .rego .awk .jq .fish .jsx .tsx .xml .jsonc"
    " .json5 .md .mdc"
)


def language_of(path: str, source: bytes) -> Language | None:
    """None for a language that is not parsed. Its lines must not be taken for patterns."""
    suffix = PurePath(path).suffix.lower()
    shebang = re.match(rb"#!(.*)", source)
    programs = (
        [PurePath(word).name for word in shebang[1].decode(errors="replace").split()] if shebang else []
    )
    by_suffix = (language for language in LANGUAGES if suffix in language.suffixes)
    by_shebang = (
        language
        for language in LANGUAGES
        if any(re.fullmatch(language.interpreters, name) for name in programs)
    )
    return (
        next(by_suffix, None) or next(by_shebang, None) or (None if shebang or suffix in _UNREAD else LINES)
    )
