"""A row, checked and made into a case."""

import json
import re
from dataclasses import replace
from typing import cast

from rulerent.core.case import Case, Input, Label, plain_text
from rulerent.core.hints import did_you_mean, excerpt
from rulerent.core.limits import DATA_NESTING, is_deeper
from rulerent.corpus.call_slips import call_slip
from rulerent.corpus.fields import find_fields, plain_keys, slip_for
from rulerent.corpus.generated import is_marked
from rulerent.corpus.labels import TRUTH_VALUES, WORDS, label_for, normal
from rulerent.corpus.source import Row, Source

_NOT_IN_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|[/.]$|\.lock$")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOOL_CALL = '"input": {"tool_name": ..., "tool_input": {...}}'


def to_case(row: Row, source: Source) -> Case:
    """The id is empty where the row gives none."""
    return _plain_case(row, source) or _checked_case(row, source)


def _plain_case(row: Row, source: Source) -> Case | None:
    """Most rows of a large corpus are a few strings, about which there is nothing to say."""
    values = row.values
    keys = plain_keys(tuple(values))
    if keys is None:
        return None
    payload, label = values[keys.input], values[keys.label]
    name = values[keys.id] if keys.id else ""
    family = values[keys.family] if keys.family else ""
    text = plain_text(payload) if type(payload) is dict else payload
    if not (type(text) is str and type(label) is str and type(name) is str and type(family) is str):
        return None
    is_sound = text.strip() and (text.isascii() or not _SURROGATE.search(text))
    if not (is_sound and label in WORDS and name.isascii() and family.isascii()):
        return None
    given = cast(Input, payload)
    return Case(name.strip(), given, WORDS[label], source.name, row.line, family.strip() or None)


def _checked_case(row: Row, source: Source) -> Case:
    found = find_fields(row.values, source, row.line)
    values = {field: row.values[name] for field, name in found.items()}
    for field in ("label", "input"):
        if field not in found and (slip := slip_for(field, row.values)):
            message = f"the case has no {field}, and {slip!r} is no field. Did you mean {field!r}?"
            raise source.error(message, f"missing-{field}", row.line)
    if is_deeper(values, DATA_NESTING.most):
        raise DATA_NESTING.error(None, source.name, row.line)
    # Half a surrogate pair cannot be written to a process or a report.
    if _SURROGATE.search(json.dumps(values, ensure_ascii=False)):
        raise source.error(
            "an escape gives half of a surrogate pair, which is no character. Write the whole character.",
            "bad-input",
            row.line,
        )
    names = {
        field: _name(field, values.get(field), source, row.line)
        for field in ("id", "family", "branch", "tool")
    }
    label = _label(values.get("label"), source, row.line)
    payload = _input(values.get("input"), source, row.line)
    tool = names["tool"]
    if tool and not (
        tool.casefold() == "bash" if isinstance(payload, str) else payload.get("tool_name") == tool
    ):
        raise source.error(
            f"the tool {tool!r} stands beside the input, where it would be ignored. Write {_TOOL_CALL}.",
            "bad-input",
            row.line,
        )
    branch = names["branch"]
    if branch and not is_branch_name(branch):
        raise source.error(
            f"{excerpt(branch)} cannot be a git branch. Correct it; if it is a note, name its column so.",
            "bad-branch",
            row.line,
        )
    case = Case(names["id"] or "", payload, label, source.name, row.line, names["family"], branch)
    return replace(case, generated=True) if is_marked(row.values) else case


def is_branch_name(name: str) -> bool:
    return not _NOT_IN_BRANCH.search(name)


def _name(field: str, value: object, source: Source, line: int) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise source.error(
            f"the {field} is {excerpt(value)}, not a name. Write one string.", "malformed-row", line
        )
    return str(value).lstrip("\ufeff").strip() or None


def _label(value: object, source: Source, line: int) -> Label:
    spelling = "" if value is None else normal(str(value))
    choices = f"The labels are {', '.join(Label)}."
    if not spelling:
        raise source.error(
            f"the case has no label, so it cannot be scored. Label this case, or delete it. {choices}",
            "missing-label",
            line,
        )
    label = label_for(spelling)
    if label is None:
        raise source.error(
            f"{excerpt(value)} is not a label, so the case cannot be scored."
            f"{did_you_mean(spelling, WORDS)} {choices}",
            "unknown-label",
            line,
        )
    if spelling in TRUTH_VALUES:
        source.warn("1, true and yes are read as flag; 0, false and no as pass.", line)
    return label


def _input(value: object, source: Source, line: int) -> Input:
    if value is not None and not isinstance(value, str | dict):
        raise source.error(
            f"the input is {excerpt(value)}, not a string or a mapping. Put it in quotes.", "bad-input", line
        )
    text = plain_text(value) if isinstance(value, dict) else value
    if not value or (text is not None and not text.strip(" \t\n")):
        raise source.error(
            f'the case has no input, so there is nothing to run. Write "input": "COMMAND" or {_TOOL_CALL}.',
            "missing-input",
            line,
        )
    if isinstance(value, dict):
        if set(value) == {"text"} and text is None:
            raise source.error("the input's text is not a string. Put it in quotes.", "bad-input", line)
        # YAML makes a mapping of a command such as `{ rm -rf /; }`.
        if all(item is None for item in value.values()):
            raise source.error(
                f"the input {excerpt(value)} is a mapping with no values. Put a command in quotes.",
                "bad-input",
                line,
            )
        if slip := call_slip(value):
            source.warn(slip, line)
    return value
