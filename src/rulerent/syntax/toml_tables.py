"""TOML files and their tables, read with errors that name the line and the way out."""

import errno
import os
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean, line_at, pasting_slip
from rulerent.core.limits import CONFIG_SIZE, DATA_NESTING, Limit, is_deeper
from rulerent.disk.reading import decode, read_input

S = TypeVar("S", bound=Struct)
Steps = tuple[str | int, ...]
"""The way from the top of a file to a value: keys, and places in lists."""

_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?m)(?:^|[{{,\[])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{DATA_NESTING.most}}}")
_SLIPS = {
    r"""^[^'#]*"[^"]*\\""": "In double quotes a backslash starts an escape. Write / between folders, and put "
    "a regex in single quotes.",
    r"^\s*[\w-]+\s*:": "Write `=` after a key, not `:`.",
    r"=\s*(?:True|False|TRUE|FALSE|yes|no|on|off)\s*$": "Write true or false, in lower case.",
    r"=\s*\d+,\d+\s*$": "Write a number with a point, and no separator.",
    r"^\s*(?:;|//)": "Start a comment with #.",
    r"=\s*\[?\s*(?!true|false)[A-Za-z./]": "Put text in quotes.",
}
_TYPES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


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
            edges = [*_headers(self.text, key, start, end), end]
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
            return self.error(unknown_key(unknown[1], keys), *steps, unknown[1])
        if missing := re.search(r"missing required field `(.*)`", cause):
            return self.error(f"this {name} has no `{missing[1]}`. Add it.", *steps)
        if "enum value" in cause:
            values = [part for part in _parts(hint) if isinstance(part, str)]
            given = cause.rpartition("value ")[2]
            guess = did_you_mean(given.strip("'\""), values)
            remedy = guess or " Correct the value."
            return self.error(f"`{name}`: {given} is not one of {', '.join(values)}.{remedy}", *steps)
        cause = re.sub(r"`([a-z| ]+)`", lambda types: _in_words(types[1]), cause)
        return self.error(f"`{name}`: {cause}. Correct the value.", *steps)


def unknown_key(key: str, keys: Collection[str], aliases: Collection[str] = ()) -> str:
    remedy = did_you_mean(key, [*keys, *aliases], "`{}`") or f" The keys are: {', '.join(keys)}."
    return f"`{key}` is not a key here, so it would have no effect.{remedy}"


def read_toml(path: Path, name: str, slug: str, limit: Limit = CONFIG_SIZE) -> TomlFile:
    """Raises FileNotFoundError, since only the caller knows the remedy for that."""
    if not os.path.lexists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    content = read_input(path, limit, name, slug)
    try:
        text = decode(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError("it is not UTF-8 text. Save it as UTF-8.", slug=slug, file=name, line=line) from None
    return parse_toml(text if "\n" in text else text.replace("\r", "\n"), name, slug)


def parse_toml(text: str, name: str, slug: str) -> TomlFile:
    # The time and memory that tomllib takes for a dotted key grow with the square of its length.
    if _LONG_KEY.search(text):
        raise DATA_NESTING.error(file=name)
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise DATA_NESTING.error(file=name) from None
    except tomllib.TOMLDecodeError as error:
        line = int(found[1]) if (found := re.search(r"at line (\d+)", str(error))) else None
        remedy = _slip(line_at(text, line or text.rstrip().count("\n") + 1)) or " Fix the file."
        raise InputError(f"not valid TOML ({error}).{remedy}", slug=slug, file=name, line=line) from None
    except ValueError:
        raise InputError("a number in it is too long. Put it in quotes.", slug=slug, file=name) from None
    if is_deeper(data, DATA_NESTING.most):
        raise DATA_NESTING.error(file=name)
    return TomlFile(name, text, data, slug)


def _slip(line: str) -> str:
    line = line[:2000]
    return pasting_slip(line) or next(
        (f" {hint}" for sign, hint in _SLIPS.items() if re.search(sign, line)), ""
    )


def _in_words(types: str) -> str:
    return " or ".join(_TYPES.get(name, name) for name in types.split(" | ") if name != "null")


def _parts(hint: Any) -> Iterator[Any]:
    yield hint
    for part in get_args(hint):
        yield from _parts(part)


def _struct_in(hint: Any) -> type[Struct] | None:
    classes = (part for part in _parts(hint) if isinstance(part, type) and get_origin(part) is None)
    return next((part for part in classes if issubclass(part, Struct)), None)


@lru_cache(maxsize=16)
def _headers(text: str, key: str, start: int, end: int) -> list[int]:
    """Where each `[[key]]` starts. Kept, since a file may have a fault in each of thousands of tables."""
    header = re.compile(rf"(?m)^[ \t]*\[\[\s*(?:\w+\.)*{key}\s*\]\]")
    return [found.start() for found in header.finditer(text, start, end)]
