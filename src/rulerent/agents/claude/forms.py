"""The spellings of a command against which rules are tried. Allow rules see fewer than the others."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.agents.claude.wrappers import WRAPPERS, is_harmless, layers, past_transparent, program
from rulerent.syntax.commands import Command, Word

_MOST_DOUBTFUL = 40


@dataclass(frozen=True)
class Forms:
    sure: tuple[str, ...]
    doubtful: tuple[str, ...] = ()

    @property
    def all(self) -> tuple[str, ...]:
        return self.sure + self.doubtful


def guarded_forms(command: Command) -> Forms:
    """For deny and ask rules."""
    found = list(layers(command.words))
    # Claude Code strips some wrappers all at once, so a rule for one in the middle may never see it.
    sure = [form for words in (*found[:1], *found[-1:]) for form in _unquoted(words)]
    if not is_rewritten(command) or all(word.raw == word.value for word in command.words):
        sure.insert(0, command.text)
    doubtful = [command.text, " ".join(word.value for word in (*command.assignments, *command.words))]
    # An unquoted expansion may come to nothing, and Claude Code allows for that.
    found += layers([word for word in command.words if not _may_vanish(word)])
    if found and program(found[-1][0]) in WRAPPERS:
        found += [found[-1][start:] for start in range(1, min(len(found[-1]), _MOST_DOUBTFUL))]
    for words in found:
        doubtful += [*_unquoted(words), " ".join(word.raw for word in words), _requoted(words)]
    return _forms(sure, doubtful)


def allowed_forms(command: Command) -> Forms:
    """For allow rules."""
    sure = [command.text]
    doubtful: list[str] = []
    verdicts = [is_harmless(assignment) for assignment in command.assignments]
    if command.words and False not in verdicts:
        inner = past_transparent(command.words)
        forms = [_as_written(command, inner), _named(command, inner)]
        (doubtful if None in verdicts else sure).extend(forms)
        doubtful += [_as_written(command, words) for words in list(layers(command.words))[:1]]
        if inner[0].raw in ("timeout", "time", "nice", "stdbuf", "command", "builtin", "noglob", "nohup"):
            doubtful += [_as_written(command, inner[n:]) for n in range(1, min(len(inner), _MOST_DOUBTFUL))]
    if command.assignments and verdicts[0] is not False:
        words = (*command.assignments, *command.words)
        doubtful += [_as_written(command, words[n:]) for n in range(1, [*verdicts, False].index(False) + 1)]
    return _forms(sure, doubtful)


def is_rewritten(command: Command) -> bool:
    """Claude Code rebuilds such a command from its words, with quoting of its own."""
    return "\n" in command.text or "$" in command.text


def rewritten_forms(command: Command) -> list[str]:
    """Spellings that an allow rule must also match for the rebuilding to be of no consequence."""
    words = past_transparent(command.words)
    return [_requoted(words), " ".join(word.value for word in words)]


def _may_vanish(word: Word) -> bool:
    return not word.value or (not word.is_literal and word.raw.startswith(("$", "`", "<(", ">(")))


def _forms(sure: list[str], doubtful: list[str]) -> Forms:
    return Forms(
        tuple(dict.fromkeys(sure)), tuple(form for form in dict.fromkeys(doubtful) if form not in sure)
    )


def _unquoted(words: Sequence[Word]) -> list[str]:
    """With and without the program's folder."""
    arguments = [word.value for word in words[1:]]
    return [" ".join([name, *arguments]) for name in (words[0].value, program(words[0]))]


def _requoted(words: Sequence[Word]) -> str:
    return " ".join(shlex.quote(word.value) for word in words)


def _as_written(command: Command, words: Sequence[Word]) -> str:
    """The end of the command's text, from the first of `words`."""
    at = len(command.text)
    for word in reversed(words):
        at = max(command.text.rfind(word.raw, 0, at), 0)
    return command.text[at:]


def _named(command: Command, words: Sequence[Word]) -> str:
    """With the program's name unquoted."""
    return words[0].value + _as_written(command, words)[len(words[0].raw) :]
