"""Rows from YAML, read from its nodes, which keep lines and the text of each scalar."""

import json
from collections.abc import Iterator

import yaml

from rulerent.corpus.source import Row, Source
from rulerent.corpus.wrapper import check_wrapper

_STANDARD = "tag:yaml.org,2002:"


def read_yaml(text: str, source: Source) -> Iterator[Row]:
    """Each document is a list of cases, a mapping with `cases`, or one case."""
    reader = _Reader(text, source)
    try:
        for document in yaml.compose_all(text, Loader=yaml.SafeLoader):
            yield from reader.rows(document)
    except yaml.MarkedYAMLError as error:
        raise source.error(
            f"this is not valid YAML ({error.problem}). Quote a payload that holds punctuation.",
            "bad-syntax",
            reader.line_at(error.problem_mark.index) if error.problem_mark else None,
        ) from None
    except yaml.reader.ReaderError as error:
        raise source.error(
            f"YAML does not allow the character U+{ord(text[error.position]):04X}. "
            "Write it as an escape between double quotes.",
            "bad-syntax",
            reader.line_at(error.position),
        ) from None
    except (ValueError, OverflowError, RecursionError):
        raise source.error(
            "a value holds itself, is nested too deeply or has an escape that is no character. Simplify it.",
            "bad-syntax",
        ) from None


class _Reader:
    def __init__(self, text: str, source: Source) -> None:
        self._text = text
        self._source = source
        self._last = (0, 1)

    def line_at(self, index: int) -> int:
        """The line as an editor counts it: PyYAML also starts one at U+2028 and its kin."""
        start, line = self._last if self._last[0] <= index else (0, 1)
        self._last = (index, line + self._text.count("\n", start, index))
        return self._last[1]

    def rows(self, document: yaml.Node) -> Iterator[Row]:
        if isinstance(document, yaml.MappingNode) and (cases := self._entries(document).get("cases")):
            check_wrapper(self._row(document), self._source)
            document = cases
        if isinstance(document, yaml.SequenceNode):
            yield from map(self._row, document.value)
        elif document.tag != _STANDARD + "null":
            yield self._row(document)

    def _line(self, node: yaml.Node) -> int:
        return self.line_at(node.start_mark.index)

    def _row(self, node: yaml.Node) -> Row:
        if not isinstance(node, yaml.MappingNode):
            raise self._source.error(
                "this is not a case. Write a mapping with 'input' and 'label'.",
                "malformed-row",
                self._line(node),
            )
        entries = self._entries(node).items()
        return Row(self._line(node), {key: self._value(item, typed=False) for key, item in entries})

    def _entries(self, node: yaml.MappingNode) -> dict[str, yaml.Node]:
        merged: dict[str, yaml.Node] = {}
        own: dict[str, yaml.Node] = {}
        for key, item in node.value:
            bases = item.value if isinstance(item, yaml.SequenceNode) else [item]
            if key.tag == _STANDARD + "merge" and all(isinstance(base, yaml.MappingNode) for base in bases):
                for base in bases:
                    merged = self._entries(base) | merged
            elif not isinstance(key, yaml.ScalarNode):
                raise self._source.error(
                    "YAML reads this as a key that is not text. Quote the payload.",
                    "malformed-row",
                    self._line(key),
                )
            elif key.value in own:
                raise self._source.error(
                    f"{key.value!r} is given twice in one mapping, so a value would be lost. "
                    "Start each case with '- '.",
                    "duplicate-key",
                    self._line(key),
                )
            else:
                own[key.value] = item
        return merged | own

    def _value(self, node: yaml.Node, *, typed: bool) -> object:
        if not node.tag.startswith(_STANDARD) or self._text.startswith("! ", node.start_mark.index):
            raise self._source.error(
                "YAML reads a leading '!' as a tag and drops it. Quote the value.",
                "bad-syntax",
                self._line(node),
            )
        if isinstance(node, yaml.MappingNode):
            return {key: self._value(item, typed=True) for key, item in self._entries(node).items()}
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, typed=True) for item in node.value]
        if "\x85" in self._text[node.start_mark.index : node.end_mark.index]:
            raise self._source.error(
                "YAML reads U+0085 as a line break and drops it. Write \\N between double quotes.",
                "bad-syntax",
                self._line(node),
            )
        kind = node.tag.removeprefix(_STANDARD)
        if kind == "null":
            return None
        # YAML 1.1 would make a boolean of the command `yes` and a number of the branch `1.10`. A case's
        # own fields stay text, and inside a payload only what JSON spells the same way gets a type.
        if typed and kind in ("bool", "int", "float"):
            try:
                return json.loads(node.value)
            except ValueError:
                return node.value
        return node.value
