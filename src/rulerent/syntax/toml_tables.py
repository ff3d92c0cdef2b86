"""TOML files and their tables, read with errors that name the line and the way out."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from rulerent.core.errors import InputError

S = TypeVar("S", bound=Struct)
Steps = tuple[str | int, ...]
"""The way from the top of a file to a value: keys, and places in lists."""


@dataclass(frozen=True)
class TomlFile:
    name: str
    """As errors show it."""
    text: str
    data: dict[str, Any]
    slug: str

    def convert(self, struct: type[S], *steps: str | int, table: Any = None) -> S:
        """The table at `steps`, or `table` in its place."""
        if table is None:
            table = self.data
            for step in steps:
                table = table[step]
        try:
            return msgspec.convert(table, struct)
        except msgspec.ValidationError as error:
            raise self._explained(str(error), struct, steps) from None

    def error(self, message: str, *steps: str | int) -> InputError:
        return InputError(message, slug=self.slug, file=self.name, line=self.line_of(*steps))

    def line_of(self, *steps: str | int) -> int | None:
        """The line of the last step that can be found."""
        start, end, found = 0, len(self.text), None
        for step, after in zip(steps, (*steps[1:], None), strict=False):
            if isinstance(step, int):
                continue
            key = re.escape(step)
            headers = re.compile(rf"(?m)^[ \t]*\[\[\s*(?:\w+\.)*{key}\s*\]\]").finditer(self.text, start, end)
            edges = [*(header.start() for header in headers), end]
            if isinstance(after, int) and after < len(edges) - 1:
                found, end = edges[after : after + 2]
            elif named := re.compile(rf"(?m)(?:^[ \t]*\[*|[{{,.] *){key}\s*[=\].]").search(
                self.text, start, end
            ):
                found = named.start()
            start = found or 0
        return None if found is None else self.text.count("\n", 0, found) + 1

    def _explained(self, problem: str, top: type[Struct], base: Steps) -> InputError:
        cause, _, where = problem.partition(" - at ")
        inner = [key or int(place) for key, place in re.findall(r"\.(\w+)|\[(\d+)\]", where)]
        steps = (*base, *inner)
        hint: Any = top
        for step in inner:
            if isinstance(step, str) and (struct := _struct_in(hint)):
                fields = dict(zip(struct.__struct_encode_fields__, struct.__struct_fields__, strict=True))
                hint = get_type_hints(struct).get(fields.get(step, step))
        name = next((step for step in reversed(steps) if isinstance(step, str)), "file")
        if unknown := re.search(r"unknown field `(.*)`", cause):
            keys = (_struct_in(hint) or top).__struct_encode_fields__
            close = difflib.get_close_matches(unknown[1], keys, n=1)
            remedy = f"Did you mean `{close[0]}`?" if close else f"The keys are: {', '.join(keys)}."
            message = f"`{unknown[1]}` is not a key here, so it would have no effect. {remedy}"
            return self.error(message, *steps, unknown[1])
        if missing := re.search(r"missing required field `(.*)`", cause):
            return self.error(f"this {name} has no `{missing[1]}`. Add it.", *steps)
        if "enum value" in cause:
            values = [part for part in _parts(hint) if isinstance(part, str)]
            cause = f"{cause.rpartition('value ')[2]} is not one of {', '.join(values)}"
        return self.error(f"`{name}`: {cause}. Correct the value.", *steps)


def read_toml(path: Path, name: str, slug: str) -> TomlFile:
    """Raises FileNotFoundError, since only the caller knows the remedy for that."""

    def refuse(message: str, line: int | None = None) -> InputError:
        return InputError(message, slug=slug, file=name, line=line)

    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise
    except OSError as error:
        raise refuse(f"it cannot be read ({error.strerror}). Make it a readable file.") from None
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        return TomlFile(name, text, tomllib.loads(text), slug)
    except UnicodeError:
        raise refuse("it is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise refuse("it is nested too deeply to be read. Flatten it.") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise refuse(f"not valid TOML ({error}). Fix the file.", int(line[1]) if line else None) from None


def _parts(hint: Any) -> Iterator[Any]:
    yield hint
    for part in get_args(hint):
        yield from _parts(part)


def _struct_in(hint: Any) -> type[Struct] | None:
    classes = (part for part in _parts(hint) if isinstance(part, type) and get_origin(part) is None)
    return next((part for part in classes if issubclass(part, Struct)), None)
