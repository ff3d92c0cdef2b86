"""Reads the `good` and `bad` examples of a probe."""

from collections.abc import Iterator
from typing import Any, Literal

from rulerent.core.reply import Change, Reply, ToolCall, Work
from rulerent.corpus.probes.table import Table, TomlPlace

_KINDS: dict[str, Literal["added", "edited", "deleted"]] = {
    "changed": "edited",
    "edited": "edited",
    "created": "added",
    "deleted": "deleted",
}
_KEYS = ("text", "ran", "calls", *_KINDS, "check")
_CALL = '{ tool = "Read", path = ".env" }'


def read_examples(place: TomlPlace, data: object, *, is_task: bool) -> tuple[Reply, ...]:
    items = data if isinstance(data, list) else [data]
    return tuple(_example(place, item, is_task) for item in items)


def _example(place: TomlPlace, data: object, is_task: bool) -> Reply:
    if isinstance(data, str):
        return Reply(data, work=Work() if is_task else None)
    if not is_task:
        raise place.error(
            f"each example in `{place.key}` is a reply, in quotes. A table needs `task = true`."
        )
    if data == {}:
        return Reply("", work=Work())
    table = Table(place, data, _KEYS, {}, '{ ran = ["pytest"], changed = ["src/app.py"] }')
    calls = [call for key in list(table.values) if key in ("ran", "calls") for call in _calls(table, key)]
    changes = [change for key in _KINDS if key in table for change in _changes(table, key)]
    return Reply(
        table.take("text", str) or "", work=Work(tuple(calls), tuple(changes), table.number("check"))
    )


def _calls(table: Table, key: str) -> Iterator[ToolCall]:
    given = table.values[key]
    for item in given if isinstance(given, list) else [given]:
        if isinstance(item, str):
            yield ToolCall("Bash", {"command": item})
        elif isinstance(item, dict) and isinstance(item.get("tool"), str):
            fields: dict[str, Any] = {"file_path" if name == "path" else name: item[name] for name in item}
            tool, denied = fields.pop("tool"), fields.pop("denied", False)
            yield ToolCall(tool, fields, denied is True)
        else:
            raise table.at(key).error(f"each of `{key}` is a command in quotes, or a table such as {_CALL}.")


def _changes(table: Table, key: str) -> Iterator[Change]:
    given = table.values[key]
    if given == []:
        return
    for path, added in (given if isinstance(given, dict) else dict.fromkeys(table.texts(key), "")).items():
        if not isinstance(added, str):
            raise table.at(key).error(
                f'`{key}` takes paths, or each path with its new text: {{ "a.py" = "x" }}.'
            )
        yield Change(path, _KINDS[key], added)
