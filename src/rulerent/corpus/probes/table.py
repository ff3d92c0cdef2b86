"""One table of a probe, read key by key, with errors that name the way out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from rulerent.core.errors import InputError
from rulerent.core.hints import excerpt
from rulerent.corpus.probes.bounds import Bounds
from rulerent.syntax.toml_tables import Steps, TomlFile, unknown_key

T = TypeVar("T")
_NOUNS = {str: "text in quotes", int: "a whole number", bool: "true or false", list: "a list"}
_LARGEST_COUNT = 10**9


@dataclass(frozen=True)
class TomlPlace:
    file: TomlFile
    steps: Steps

    def at(self, step: str | int) -> "TomlPlace":
        return TomlPlace(self.file, (*self.steps, step))

    @property
    def key(self) -> str:
        return next(step for step in reversed(self.steps) if isinstance(step, str))

    def error(self, message: str) -> InputError:
        return self.file.error(message, *self.steps)

    def expect(self, value: object, kind: type[T]) -> T:
        if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
            raise self.error(f"`{self.key}` is {excerpt(value)}. Make it {_NOUNS[kind]}.")
        if value in ("", []):
            raise self.error(f"`{self.key}` is empty, so it says nothing. Fill it in, or remove it.")
        return value

    def texts(self, value: object) -> tuple[str, ...]:
        """One text stands for a list of one."""
        items = self.expect(value, list) if isinstance(value, list) else [value]
        return tuple(self.expect(item, str) for item in items)


class Table:
    """`aliases` are other spellings of `keys`."""

    def __init__(
        self, place: TomlPlace, data: object, keys: Collection[str], aliases: Mapping[str, str], example: str
    ) -> None:
        if not isinstance(data, dict) or not data:
            raise place.error(f"`{place.key}` is {excerpt(data)}. Make it a table such as {example}.")
        self.place = place
        self.values: dict[str, Any] = {}
        self._written: dict[str, str] = {}
        for written, value in data.items():
            key = written.lower().replace("-", "_")
            key = aliases.get(key, key)
            if key not in keys:
                raise place.at(written).error(unknown_key(written, keys, aliases))
            if key in self.values:
                raise place.at(written).error(
                    f"`{written}` repeats `{self._written[key]}`. Keep one of them."
                )
            self.values[key], self._written[key] = value, written

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def at(self, key: str) -> TomlPlace:
        return self.place.at(self._written.get(key, key))

    def take(self, key: str, kind: type[T]) -> T | None:
        return self.at(key).expect(self.values.pop(key), kind) if key in self else None

    def texts(self, key: str) -> tuple[str, ...]:
        return self.at(key).texts(self.values.pop(key)) if key in self else ()

    def number(self, key: str) -> int | None:
        number = self.take(key, int)
        if number is not None and not 0 <= number <= _LARGEST_COUNT:
            raise self.at(key).error(f"`{self.at(key).key}` is {number}. Make it 0 to {_LARGEST_COUNT:,}.")
        return number

    def bounds(self, low: str = "min", high: str = "max", exact: str = "count") -> Bounds:
        """Without any, at least once. With a maximum alone, none at all will do too."""
        least, most = self.number(low), self.number(high)
        if least is None and most is None:
            number = self.number(exact)
            return Bounds() if number is None else Bounds(number, number)
        if most is not None and (least or 0) > most:
            raise self.at(low).error(f"`{low}` is above `{high}`, so nothing could pass. Swap them.")
        return Bounds(least or 0, most)

    def finish(self) -> None:
        for key in self.values:
            place = self.at(key)
            raise place.error(f"`{place.key}` would have no effect beside these keys. Move or remove it.")
