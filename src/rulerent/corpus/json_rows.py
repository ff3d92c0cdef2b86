"""Rows from JSON and JSON Lines.

The outer brackets are walked here, because `json` does not say on which line an element starts.
"""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any

from rulerent.corpus.hints import excerpt
from rulerent.corpus.source import Row, Source
from rulerent.corpus.wrapper import check_wrapper

_GAP = re.compile(r"(?:[\s,\ufeff]+|(?:#|//)[^\n]*)*+")
_COLON = re.compile(r"\s*:")


def read_json(text: str, source: Source) -> Iterator[Row]:
    """Any run of cases, arrays of cases and objects with `cases`: people mix up .json and .jsonl."""
    cursor = _Cursor(text, source)
    while cursor.peek():
        if cursor.peek() == "[":
            yield from cursor.array()
            continue
        if (yield from cursor.lines()):
            continue
        start = cursor.at
        row = cursor.row()
        if "cases" in row.values:
            check_wrapper(row, source)
            end = cursor.at
            cursor.enter(start, "cases")
            yield from cursor.array()
            cursor.at = end
        else:
            yield row


class _Cursor:
    def __init__(self, text: str, source: Source) -> None:
        self.at = 0
        self._text = text
        self._source = source
        self._counted, self._line = 0, 1
        # pandas writes NaN for an empty cell.
        self._decoder = json.JSONDecoder(object_pairs_hook=self._object, parse_constant=lambda _: None)

    @property
    def line(self) -> int:
        if self.at < self._counted:
            self._counted, self._line = 0, 1
        self._line += self._text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._line

    def peek(self) -> str:
        """The next character that matters; empty at the end."""
        self._skip(_GAP)
        return self._text[self.at : self.at + 1]

    def lines(self) -> Generator[Row, None, bool]:
        """The cases from here on that each fill one line, as in a large file. Tells whether there was one."""
        text, decode, start, line = self._text, self._decoder.raw_decode, self.at, self.line
        while text.startswith("{", self.at):
            try:
                values, end = decode(text, self.at)
            except (ValueError, RecursionError):
                break
            if text.find("\n", self.at, end + 1) != end or "cases" in values:
                break
            yield Row(line, values)
            self.at, line = end + 1, line + 1
        return self.at > start

    def array(self) -> Iterator[Row]:
        line = self.line
        self.at += 1
        while (char := self.peek()) != "]":
            if not char:
                raise self._source.error(
                    "this array is never closed, so cases may be missing. Restore its end.",
                    "bad-syntax",
                    line,
                )
            yield self.row()
        self.at += 1

    def row(self) -> Row:
        line = self.line
        value = self._value()
        if not isinstance(value, dict):
            raise self._source.error(
                f'{excerpt(value)} is not a case. Write {{"input": ..., "label": ...}}.',
                "malformed-row",
                line,
            )
        return Row(line, value)

    def enter(self, start: int, key: str) -> None:
        """Move to the value of a key in the well-formed object at `start`."""
        self.at = start + 1
        while True:
            name = self._value()
            self._skip(_COLON)
            self.peek()
            if name == key:
                return
            self._value()

    def _skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self._text, self.at):
            self.at = match.end()

    def _value(self) -> Any:
        self.peek()
        try:
            value, self.at = self._decoder.raw_decode(self._text, self.at)
        except json.JSONDecodeError as error:
            raise self._source.error(
                f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). "
                f"Correct the value that starts on line {self.line}.",
                "bad-syntax",
                error.lineno,
            ) from None
        except (ValueError, RecursionError):
            raise self._source.error(
                "this value is too long or too deeply nested to read. Simplify it.", "bad-syntax", self.line
            ) from None
        return value

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) == len(pairs):
            return found
        found.clear()
        for key, value in pairs:
            if key in found:
                raise self._source.error(
                    f"{key!r} is given twice in one object, so a value would be lost. Keep one.",
                    "duplicate-key",
                    self.line,
                )
            found[key] = value
        return found
