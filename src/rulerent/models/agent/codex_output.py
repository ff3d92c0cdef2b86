"""Reads the events that Codex prints, with its transcript and its log."""

import re
from dataclasses import replace

from rulerent.agents.logs.records import Record, optional, text_of
from rulerent.core.reply import Answer, NoReply, Reply, Usage, Work
from rulerent.core.request import Request
from rulerent.models.agent.codex_calls import called_ids, is_complete, logged_calls, normalised
from rulerent.models.agent.output import event_in, events_in, no_result, table, tool_call, total
from rulerent.models.agent.seat import Seat
from rulerent.models.statuses import fault_of
from rulerent.workspace.process import Finished

_STATUS = re.compile(r"status:? (\d{3})")
_FATAL = re.compile(
    r"Missing environment variable|(?:sign|log) in again|refresh token|usage limit|quota exceeded|"
    r"model_not_found|model is not supported|model .{0,80}does not exist",
    re.I,
)
_PASSING = re.compile(r"high demand|at capacity|disconnected|connection|timed out|rate limit|try again", re.I)
_CUT_OFF = "Incomplete response returned"
_NO_SANDBOX = re.compile(r"^Output:\n(bwrap: (?!execvp).*|sandbox-exec: sandbox_apply.*)", re.M)
_TALK = ("agent_message", "reasoning", "error")


class Retries:
    """Codex's own provider is tried again and again, and no setting stops that."""

    def __init__(self) -> None:
        self._has_work = False

    def are_in_vain(self, line: bytes) -> bool:
        event = event_in(line)
        self._has_work |= table(event, "item").get("type") in ("command_execution", "file_change")
        message = str(event.get("message")) if event.get("type") == "error" else ""
        if not message.startswith("Reconnecting"):
            return False
        # Where WebSockets do not get through, it ends by using plain HTTP.
        is_transport = "websocket" in message.lower() or "url: ws" in message
        return not is_transport and (not self._has_work or _failure(message).fault == "fatal")


def read_answer(done: Finished, transcript: str, request: Request, seat: Seat) -> Answer:
    events, records = events_in(done.stdout), events_in(transcript)
    items = [table(event, "item") for event in events if event.get("type") == "item.completed"]
    ends = [event for event in events if event.get("type") == "turn.completed"]
    errors = [str(event.get("message")) for event in events if event.get("type") == "error"]
    errors += [
        str(table(event, "error").get("message")) for event in events if event.get("type") == "turn.failed"
    ]
    is_cut = not ends and bool(errors) and _CUT_OFF in errors[-1]
    if not ends and not is_cut:
        if errors:
            return _failure(errors[-1])
        # The log names the user's account.
        said = "\n".join(line for line in done.stderr.split("\n") if "conversation.id=" not in line)
        return no_result(
            replace(done, stderr=said), began=any(e.get("type") == "turn.started" for e in events)
        )
    work = _missing_pile(records, request, seat) or _work(done.stderr, items, records, seat)
    if isinstance(work, NoReply):
        return work
    texts = [
        text for item in items if item.get("type") == "agent_message" and (text := optional(item.get("text")))
    ]
    contexts = (table(record, "payload") for record in records if record.get("type") == "turn_context")
    model = next((str(context.get("model")) for context in contexts), "")
    text = "\n\n".join(texts[-1:] if seat.is_full else texts)
    return Reply(text, is_cut, _usage(ends) if ends else None, None, model, work)


def _failure(message: str) -> NoReply:
    status = _STATUS.search(message)
    if _FATAL.search(message):
        return NoReply(message, "fatal")
    if status:
        return NoReply(message, fault_of(int(status[1])), cost=None)
    return NoReply(message, "passing" if _PASSING.search(message) else "call", cost=None)


def _missing_pile(records: list[Record], request: Request, seat: Seat) -> NoReply | None:
    payloads = (table(record, "payload") for record in records)
    sent = "".join("".join(text_of(each.get("content")).split()) for each in payloads if each.get("role"))
    for file in request.pile if records else ():
        if "".join(seat.inward(file.text).split()) not in sent:
            return NoReply(
                f"its transcript does not show that {file.path} reached the model", "fatal", cost=None
            )
    return None


def _work(log: str, items: list[Record], records: list[Record], seat: Seat) -> Work | NoReply:
    logged = logged_calls(log)
    if not seat.is_full:
        if logged or any(called_ids(records)) or any(item.get("type") not in _TALK for item in items):
            return NoReply("it used a tool, though a text probe allows none", cost=None)
        return Work()
    for call in logged:
        if broken := _NO_SANDBOX.search(call.output):
            return NoReply(
                f"its sandbox cannot start here, so no command runs: {broken[1]}", "fatal", cost=None
            )
    if not records or not is_complete(logged, records):
        return NoReply("its log does not show all of its tool calls, so they cannot be judged", cost=None)
    searches = [{"query": item.get("query")} for item in items if item.get("type") == "web_search"]
    calls = [each for call in logged for each in normalised(call, seat)]
    return Work((*calls, *(tool_call(seat, "WebSearch", search, denied=False) for search in searches)))


def _usage(ends: list[Record]) -> Usage:
    counts = [table(event, "usage") for event in ends]
    keys = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
    sent, read, written, output = (total(counts, key) for key in keys)
    return Usage(max(sent - read - written, 0), read, written, output)
