"""What a command line is made of."""

from dataclasses import dataclass
from enum import StrEnum


class Feature(StrEnum):
    """Shell syntax beyond words, redirections and sequences. Each value reads as a noun in a sentence."""

    PIPE = "a pipe"
    BACKGROUND = "a background job"
    NEGATION = "a negation"
    COMMENT = "a comment"
    CONDITIONAL = "an `if` or `while`"
    SUBSHELL = "a subshell"
    GROUP = "a brace group"
    LOOP = "a `for` loop"
    CASE = "a `case` statement"
    FUNCTION = "a function definition"
    TEST = "a bracket test"
    ASSIGNMENT = "a variable assignment"
    SUBSTITUTION = "a nested command"
    VARIABLE = "a variable"
    QUOTED_VARIABLE = "a variable within text"
    HOME = "`$HOME`"
    BRACES = "a brace expansion"
    ESCAPE_CODES = "a `$'...'` string"
    HEREDOC = "a here-document"
    LIVE_HEREDOC = "a here-document with an unquoted end marker"
    HEREDOC_TEXT = "an argument made from a here-document"
    CONTINUATION = "a continued line"
    OTHER = "unusual syntax"
    ERROR = "text that does not parse"


@dataclass(frozen=True)
class Word:
    raw: str
    value: str
    """Without quotes and escapes. Expansions stay as they are written."""
    is_literal: bool = True
    has_glob: bool = False


@dataclass(frozen=True)
class Redirect:
    operator: str
    target: Word

    @property
    def names_file(self) -> bool:
        is_descriptor = self.operator.endswith("&") and self.target.value.rstrip("-").isdigit()
        return not is_descriptor and self.operator != "<<<"


@dataclass(frozen=True)
class Command:
    text: str
    """As written, from its first assignment to its last word."""
    assignments: tuple[Word, ...]
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Line:
    text: str
    commands: tuple[Command, ...]
    """Every simple command in order of appearance, nested ones included."""
    redirects: tuple[Redirect, ...]
    features: frozenset[Feature]
    is_pipeline: bool = False
    """It is one pipeline and nothing else."""
