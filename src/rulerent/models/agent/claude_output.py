"""Reads the stream of events that Claude Code prints."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rulerent.agents.logs.claude import read_line
from rulerent.agents.logs.records import BadLine, Record, optional, text_of
from rulerent.core.reply import Answer, NoReply, Reply, ToolCall, Usage, Work
from rulerent.core.traffic import Ending
from rulerent.models.agent.output import (
    event_in,
    events_in,
    no_result,
    table,
    tables,
    tool_call,
    total,
)
from rulerent.models.agent.seat import Seat
from rulerent.models.statuses import fault_of
from rulerent.workspace.process import Finished

_ITS_OWN = "<synthetic>"
"""The model of a message that Claude Code wrote itself, such as an error."""
_LIMITS = ("error_max_turns", "error_max_budget_usd")
_FATAL = ("authentication_failed", "billing_error", "model_not_found")
_LONGEST_WAIT = 10_000
"""In milliseconds. A longer one is left to the scheduler, which holds all calls back."""


def is_in_vain(line: bytes) -> bool:
    return _giving_up(event_in(line)) is not None


def read_answer(done: Finished, seat: Seat) -> Answer:
    events = events_in(done.stdout)
    if failure := next(filter(None, map(_giving_up, events)), None):
        return failure
    result = next((event for event in reversed(events) if event.get("type") == "result"), None)
    if result is None:
        # It says this at each start, though it has been given those rules in another way.
        stderr = re.sub(r"Ignoring \d+ permissions\.allow .*", "", done.stderr)
        return no_result(
            replace(done, stderr=stderr), began=any(event.get("subtype") == "init" for event in events)
        )
    messages = [event for event in events if event.get("type") == "assistant"]
    said = [table(event, "message") for event in messages if not event.get("parent_tool_use_id")]
    said = [message for message in said if message.get("model") != _ITS_OWN]
    cost = given if isinstance(given := result.get("total_cost_usd"), int | float) else None
    error = optional(messages[-1].get("error")) if messages else None
    is_limited = result.get("subtype") in _LIMITS or error == "max_output_tokens"
    is_refused = result.get("stop_reason") == "refusal"
    # A task's calls are in its messages. A text probe's result is enough, unless Claude Code wrote it.
    has_spoken = bool(said) or not (messages or seat.is_full)
    if not has_spoken or not (is_limited or is_refused or result.get("is_error") is False):
        return _failure(result, error, cost)
    calls = tuple(_calls(events, result, seat))
    if calls and not seat.is_full:
        return NoReply(f"it called {calls[0].tool}, though a text probe allows no tool", cost=cost)
    texts = [text for message in said if (text := text_of(message.get("content")))]
    # At its limit of output, it asks the model to go on, and the result has only the last piece.
    is_pieced = not seat.is_full and any(event.get("isSynthetic") for event in events)
    is_cut = is_limited or is_refused or is_pieced or result.get("stop_reason") == "max_tokens"
    last = optional(result.get("result")) if (seat.is_full or not said) and not is_cut else None
    model = str(said[-1].get("model") or "") if said else ""
    return Reply(last or "\n\n".join(texts), is_cut, _usage(result), cost, model, Work(calls))


def hook_output(done: Finished) -> str:
    """What hooks printed, with the line ends of any JSON in it as real ones."""
    hooks = (event for event in events_in(done.stdout) if event.get("subtype") == "hook_response")
    return "\n".join(_unescaped(optional(event.get("output")) or "") for event in hooks)


def _unescaped(output: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(output), ensure_ascii=False).replace("\\n", "\n").replace("\\t", " ")
    return output


def _giving_up(event: Record) -> NoReply | None:
    if event.get("type") != "system":
        return None
    if event.get("subtype") == "model_fallback":
        # Another model's reply is no sample of this one.
        detail = f"it turned to another model: {event.get('content')}"
        return NoReply(detail, "fatal" if "(404" in detail else "passing", cost=None)
    if event.get("subtype") == "api_retry" and (wait := total([event], "retry_delay_ms")) > _LONGEST_WAIT:
        status = event.get("error_status")
        seconds = min(wait, sys.maxsize) / 1000
        return NoReply(f"{event.get('error')} (status {status})", fault_of(status), seconds, cost=None)
    return None


def _failure(result: Record, error: str | None, cost: float | None) -> NoReply:
    errors = result.get("errors")
    listed = "; ".join(map(str, errors)) if isinstance(errors, list) else ""
    detail = optional(result.get("result")) or listed or "it gave no reply"
    status = result.get("api_error_status")
    if error in _FATAL:
        return NoReply(detail, "fatal", cost=cost)
    is_passing = status is not None or error in ("server_error", "rate_limit", "unknown")
    return NoReply(detail, fault_of(status) if is_passing else "call", cost=cost)


def _usage(result: Record) -> Usage:
    """That of each model counts subagents too."""
    models = [table(table(result, "modelUsage"), name) for name in table(result, "modelUsage")]
    if models:
        keys = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")
        return Usage(*(total(models, key) for key in keys))
    keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    return Usage(*(total([table(result, "usage")], key) for key in keys))


def _calls(events: list[Record], result: Record, seat: Seat) -> Iterator[ToolCall]:
    denied = {optional(denial.get("tool_use_id")) for denial in tables(result, "permission_denials")}
    made: dict[str | None, Record] = {}
    for event in events:
        blocks = tables(table(event, "message"), "content") if event.get("type") == "assistant" else []
        made |= {optional(block.get("id")): block for block in blocks if block.get("type") == "tool_use"}
        denied.update(_refused(event))
    for called, block in made.items():
        tool, given = str(block.get("name")), table(block, "input")
        # The model's words about a command are no part of it.
        given = {key: value for key, value in given.items() if (tool, key) != ("Bash", "description")}
        yield tool_call(seat, tool, given, denied=called in denied)


def _refused(event: Record) -> Iterator[str]:
    for note in tables(event, "tool_result_meta"):
        if table(note, "permission_decision").get("decision") == "reject":
            yield str(note.get("id"))
    with suppress(BadLine):
        for found in read_line(event) if event.get("type") == "user" else ():
            if isinstance(found, Ending) and found.fate in ("denied", "blocked", "declined"):
                yield found.id
