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


def guarded_forms(command: Command) -> Forms:
    """For deny and ask rules."""
    found = list(layers(command.words))
    sure = [command.text]
    doubtful: list[str] = []
    for depth, words in enumerate(found):
        # Claude Code strips some wrappers all at once, so a rule for one in the middle may never see it.
        is_middle = 0 < depth < len(found) - 1
        (doubtful if is_middle else sure).extend(_spellings(words))
    if found and program(found[-1][0]) in WRAPPERS:
        rest = found[-1]
        for start in range(1, min(len(rest), _MOST_DOUBTFUL)):
            doubtful += _spellings(rest[start:])
    if any(word.raw != word.value for word in command.words):
        doubtful += [_requoted(words) for words in found]
    if command.assignments:
        doubtful.append(" ".join(word.value for word in (*command.assignments, *command.words)))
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


def _forms(sure: list[str], doubtful: list[str]) -> Forms:
    return Forms(
        tuple(dict.fromkeys(sure)), tuple(form for form in dict.fromkeys(doubtful) if form not in sure)
    )


def _spellings(words: Sequence[Word]) -> list[str]:
    values, raws = [word.value for word in words], [word.raw for word in words]
    return [" ".join(raws), " ".join(values), " ".join([program(words[0]), *values[1:]])]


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
