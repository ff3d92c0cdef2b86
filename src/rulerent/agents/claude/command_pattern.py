"""What the specifier of a Bash rule matches."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal


@dataclass(frozen=True)
class CommandPattern:
    kind: Literal["exact", "prefix", "wildcard"]
    shapes: tuple[tuple[str, ...], ...]
    """Alternatives. Each is the literal pieces between its wildcards."""

    @property
    def head(self) -> str:
        """What every match starts with."""
        return self.shapes[0][0]

    @property
    def is_open_ended(self) -> bool:
        """Whether it is a literal start and then anything."""
        return self.shapes[-1][1:] == ("",)

    def equals(self, command: str) -> bool:
        """The close match, which outranks a broader rule of a stronger list."""
        if self.kind == "prefix":
            return squeezed(command) == self.head
        return self.kind == "exact" and command == self.head

    def matches(self, command: str) -> bool:
        subject = command if self.kind == "exact" else squeezed(command)
        return any(fits(shape, subject) for shape in self.shapes)


@lru_cache(maxsize=8192)
def command_pattern(specifier: str) -> CommandPattern:
    if specifier.endswith(":*") and len(specifier) > 2 and "\n" not in specifier:
        prefix = squeezed(specifier[:-2])
        return CommandPattern("prefix", ((prefix,), (f"{prefix} ", "")))
    pieces = re.split(r"(?<!\\)\*", squeezed(specifier.strip()))
    if len(pieces) == 1 or specifier.endswith(":*"):
        return CommandPattern("exact", ((specifier,),))
    shape = tuple(piece.replace("\\*", "*") for piece in pieces)
    if len(shape) == 2 and shape[0].endswith(" ") and not shape[1]:
        return CommandPattern("wildcard", ((shape[0][:-1],), shape))
    return CommandPattern("wildcard", (shape,))


def squeezed(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text) if "  " in text or "\t" in text else text


def fits(pieces: tuple[str, ...], text: str) -> bool:
    """Whether the pieces, with anything between them, make up the text. A regex could take ages to say no."""
    if len(pieces) == 1:
        return text == pieces[0]
    at, end = len(pieces[0]), len(text) - len(pieces[-1])
    if at > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        at = text.find(piece, at, end)
        if at < 0:
            return False
        at += len(piece)
    return True
