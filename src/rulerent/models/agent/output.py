"""What both agents' output has in common: lines of JSON, tool calls and HTTP errors."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from rulerent.agents.logs.records import BadLine, Record, decode
from rulerent.core.reply import PATH_KEYS, NoReply, ToolCall
from rulerent.models.agent.seat import Seat
from rulerent.models.secrets import masked
from rulerent.workspace.process import Finished


def event_in(line: bytes) -> Record:
    """Empty for a line that is none, such as the banner of a wrapper."""
    with suppress(BadLine):
        return decode(line)
    return {}


def events_in(text: str) -> list[Record]:
    return [event for line in text.encode().split(b"\n") if (event := event_in(line))]


def table(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def tables(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def total(records: Iterable[Record], key: str) -> int:
    return sum(value for record in records if isinstance(value := record.get(key), int))


def no_result(done: Finished, *, began: bool) -> NoReply:
    """A program that ends before it begins a turn has met a bad option or config, as it will each time."""
    said = (done.stderr.strip() or ("" if began else done.stdout.strip()) or "no message")[-600:]
    detail = f"it ended with status {done.status} and no result: {said}"
    return NoReply(detail, "call", cost=None) if began or done.cut else NoReply(detail, "fatal")


def tool_call(seat: Seat, tool: str, given: Mapping[str, Any], *, denied: bool) -> ToolCall:
    paths = {key: seat.shown(given[key]) for key in PATH_KEYS if isinstance(given.get(key), str)}
    return ToolCall(tool, _cleaned(seat, {**given, **paths}), denied)


def _cleaned(seat: Seat, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(seat, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(seat, each) for each in value]
    return masked(seat.outward(value)) if isinstance(value, str) else value
