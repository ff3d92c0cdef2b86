"""Rows from JSON and JSON Lines.

The outer brackets are walked here, because `json` does not say on which line an element starts.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from rulerent.core.hints import excerpt, json_slip
from rulerent.core.limits import DATA_NESTING, is_deeper
from rulerent.corpus.json_lines import objects_of
from rulerent.corpus.source import Block, Row, Source
from rulerent.corpus.wrapper import check_wrapper

_GAP = re.compile(r"(?:[\s,\ufeff]+|(?:#|//)[^\n]*)*+")
_COLON = re.compile(r"\s*:")
_BLOCK = 1 << 16
"""About so many characters are read at once, or else all one value at a time."""


def read_json(text: str, source: Source) -> Iterator[Row]:
    for read in read_json_in_blocks(text, source):
        yield from [read] if isinstance(read, Row) else read


def read_json_in_blocks(text: str, source: Source) -> Iterator[Row | Block]:
    """Any run of cases, arrays of cases and objects with `cases`: people mix up .json and .jsonl."""
    cursor = _Cursor(text, source)
    while cursor.peek():
        if cursor.peek() == "[":
            yield from cursor.array()
            continue
        if block := cursor.block():
            yield block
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
        self._tried = 0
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

    def block(self) -> Block | None:
        """The next lines, if each is one case."""
        if self.at < self._tried:
            return None
        end = self._text.find("\n", self.at + _BLOCK)
        self._tried = len(self._text) if end < 0 else end
        rows = objects_of(self._text[self.at : self._tried].rstrip("\n"))
        if rows is None or any("cases" in row for row in rows):
            return None
        block, self.at = Block(self.line, rows), self._tried
        return block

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
            if is_deeper(value, DATA_NESTING.most):
                raise DATA_NESTING.error(None, self._source.name, line)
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
                f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
                f"{json_slip(error)} Correct the value that starts on line {self.line}.",
                "bad-syntax",
                error.lineno,
            ) from None
        except RecursionError:
            raise DATA_NESTING.error(None, self._source.name, self.line) from None
        except ValueError:
            raise self._source.error(
                "a number here is too long to read. Put it in quotes.", "bad-syntax", self.line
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
