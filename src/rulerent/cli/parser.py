"""An argument parser whose errors name what was probably meant."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from rulerent.core.errors import InputError
from rulerent.core.hints import meant


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self._refuse(f"{message}.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refused here, a word that is left over is compared with the flags of its own command."""
        parsed, rest = super().parse_known_args(args, namespace)
        if rest:
            self._refuse(self._left_over(rest[0], follows_command=bool(getattr(parsed, "line", None))))
        return parsed, rest

    def _left_over(self, word: str, follows_command: bool) -> str:
        flag = word.partition("=")[0]
        if word.startswith("-"):
            flags = [name for action in self._actions for name in action.option_strings]
            problem, hint = f"`{self.prog}` has no flag {flag}.", _hint(flag, flags)
        else:
            problem, hint = f"{word!r} is one word too many.", _folder_hint(word)
        return problem + (hint or " Quote the whole command." * follows_command)

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is None or value in action.choices:
            return
        if action.option_strings:
            choices = list(action.choices)
            hint = _hint(value, choices) or f" Choose one of {', '.join(choices)}."
            self._refuse(f"{action.option_strings[0]} cannot be {value!r}.{hint}")
        commands = {name.rpartition(" ")[2]: name for name, _ in commands_of(self)}
        hint = _hint(value, commands, commands) or _folder_hint(value)
        self._refuse(f"`{self.prog}` has no command {value!r}.{hint}")

    def _refuse(self, message: str) -> NoReturn:
        raise InputError(f"{message} See `{self.prog} --help`.", slug="usage")


def commands_of(parser: argparse.ArgumentParser) -> Iterator[tuple[str, argparse.ArgumentParser]]:
    """Each command below `parser`, by its words, such as `cases suggest`."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield name, command
                yield from ((f"{name} {inner}", one) for inner, one in commands_of(command))


def _hint(word: str, known: Iterable[str], in_full: dict[str, str] | None = None) -> str:
    # The dashes that all flags share would make any two of them alike.
    bare = {name.lstrip("-"): name for name in known}
    word = word.lstrip("-")
    begun = (name for name in bare if len(word) > 2 and name.startswith(word))
    guess = meant(word, bare, cutoff=0.7) or next(begun, None)
    return f" Did you mean `{(in_full or {}).get(guess, bare[guess])}`?" if guess else ""


def _folder_hint(word: str) -> str:
    try:
        return f" For another folder, write `-C {word}`." if word and Path(word).is_dir() else ""
    except OSError:
        return ""
