"""Rows from YAML, read from its nodes, which keep lines and the text of each scalar."""

import json
import re
from collections.abc import Iterator
from itertools import chain, count

import yaml

from rulerent.core.hints import line_at, pasting_slip
from rulerent.core.limits import DATA_NESTING, YAML_CORPUS_SIZE
from rulerent.corpus.fields import field_for
from rulerent.corpus.source import Row, Source
from rulerent.corpus.wrapper import check_wrapper

_STANDARD = "tag:yaml.org,2002:"
_MISHANDLED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_COMMENT = re.compile(r"[ \t]+#")
_CURLY = re.compile("[\u201c\u2018].*[\u201d\u2019]")
_PRIVATE_USE = 0x10F000


def read_yaml(text: str, source: Source) -> Iterator[Row]:
    """Each document is a list of cases, a mapping with `cases`, or one case."""
    # PyYAML ends a line at U+2028 and its kin, and refuses control characters. In a payload they are
    # the point, so characters that the file does not use stand in for them while it is parsed.
    unused = (chr(code) for code in count(_PRIVATE_USE) if chr(code) not in text)
    stand_ins = dict(zip(set(_MISHANDLED.findall(text)), unused, strict=False))
    text = text.translate(str.maketrans(stand_ins))
    reader = _Reader(text, source, {ord(stand_in): char for char, stand_in in stand_ins.items()})
    size = 0
    try:
        for document in yaml.compose_all(text, Loader=yaml.SafeLoader):
            size += _written_out(document, {})
            YAML_CORPUS_SIZE.check(size, source.name)
            yield from reader.rows(document)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        message = f"this is not valid YAML ({error.problem}).{_remedy(text, line or 1)}"
        raise source.error(message, "bad-syntax", line) from None
    except RecursionError:
        raise DATA_NESTING.error(None, source.name) from None
    except (ValueError, OverflowError):
        raise source.error("an escape gives no character. Correct it.", "bad-syntax") from None


def _written_out(node: yaml.Node, sizes: dict[int, int]) -> int:
    """About its length with each alias replaced: nine lines of aliases can stand for a billion values."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if id(node) not in sizes:
        parts = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        sizes[id(node)] = 1 + sum(_written_out(part, sizes) for part in parts)
    return sizes[id(node)]


def _remedy(text: str, number: int) -> str:
    line, above = line_at(text, number), line_at(text, number - 1)
    if line.lstrip(" ").startswith("\t"):
        return " Indent with spaces, not tabs."
    # Without a plain space a key is no key, and that shows only on the next line.
    if re.search(r":[^\S \t]", above):
        return pasting_slip(above).replace("The line", "The line above")
    return pasting_slip(line) or " Quote a payload that holds punctuation."


class _Reader:
    def __init__(self, text: str, source: Source, originals: dict[int, str]) -> None:
        self._text = text
        self._originals = originals
        self._source = source

    def rows(self, document: yaml.Node) -> Iterator[Row]:
        if isinstance(document, yaml.MappingNode) and (cases := self._entries(document).get("cases")):
            check_wrapper(self._row(document), self._source)
            document = cases
        if isinstance(document, yaml.SequenceNode):
            yield from map(self._row, document.value)
        elif document.tag != _STANDARD + "null":
            yield self._row(document)

    def _row(self, node: yaml.Node) -> Row:
        if not isinstance(node, yaml.MappingNode):
            raise self._source.error(
                "this is not a case. Write a mapping with 'input' and 'label'.",
                "malformed-row",
                _line(node),
            )
        entries = self._entries(node).items()
        for key, item in entries:
            is_plain = isinstance(item, yaml.ScalarNode) and item.style is None
            if is_plain and field_for(key) == "input" and _COMMENT.match(self._text, item.end_mark.index):
                self._source.warn(
                    "YAML ends the input at ' #'. Put the input in quotes to show where it ends.", _line(item)
                )
            if is_plain and field_for(key) == "input" and _CURLY.fullmatch(item.value):
                self._source.warn(
                    "curly quotes are part of the input in YAML. Put straight quotes in their place, or "
                    "around them.",
                    _line(item),
                )
        return Row(_line(node), {key: self._value(item, typed=False) for key, item in entries})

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
                    _line(key),
                )
            elif key.value in own:
                raise self._source.error(
                    f"{key.value!r} is given twice in one mapping, so a value would be lost. "
                    "Start each case with '- '.",
                    "duplicate-key",
                    _line(key),
                )
            else:
                own[key.value.translate(self._originals)] = item
        return merged | own

    def _value(self, node: yaml.Node, *, typed: bool) -> object:
        if not node.tag.startswith(_STANDARD) or self._text.startswith("! ", node.start_mark.index):
            raise self._source.error(
                "YAML reads a leading '!' as a tag and drops it. Quote the value.",
                "bad-syntax",
                _line(node),
            )
        if isinstance(node, yaml.MappingNode):
            return {key: self._value(item, typed=True) for key, item in self._entries(node).items()}
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, typed=True) for item in node.value]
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
        return node.value.translate(self._originals)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
