"""A loopback server that plays a model: it makes the given tool calls, one a turn, then says "done".

A turn is a call (`name`, `input`), a reply (`text`) or an error (`status`, `message`). A call or a reply may
give `tokens` (in, out), and a reply may be `cut_off`.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _messages_events(turn: dict, number: int) -> list[dict]:
    usage = dict(zip(("input_tokens", "output_tokens"), turn.get("tokens", (1, 1)), strict=True))
    if "name" in turn:
        block = {"type": "tool_use", "id": f"call_{number}", "name": turn["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
        stop = "tool_use"
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
        stop = "max_tokens" if turn.get("cut_off") else "end_turn"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses_events(turn: dict, number: int) -> list[dict]:
    if "name" not in turn:
        content = [{"type": "output_text", "text": turn["text"]}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        item = {"call_id": f"call_{number}", "name": turn["name"]}
        if isinstance(turn["input"], str):
            item |= {"type": "custom_tool_call", "input": turn["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(turn["input"])}
    response: dict = {"id": f"resp_{number}"}
    if "tokens" in turn:
        sent, written = turn["tokens"]
        response["usage"] = {"input_tokens": sent, "output_tokens": written, "total_tokens": sent + written}
    if turn.get("cut_off"):
        response["incomplete_details"] = {"reason": "max_output_tokens"}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": f"response.{'incomplete' if turn.get('cut_off') else 'completed'}", "response": response},
    ]


@contextmanager
def scripted_model(calls: list[dict] | Callable[[str], dict]) -> Iterator[tuple[str, list[str]]]:
    """Yields the base URL, and a list that grows by the body of each request for a turn.

    `calls` are the turns in order, or a function from a request's body to its turn.
    """
    requests: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            endpoints = {"/v1/messages": _messages_events, "/v1/responses": _responses_events}
            events = endpoints.get(self.path.partition("?")[0])
            if events is None:
                self.send_error(404)
                return
            number = len(requests)
            requests.append(body)
            turn = calls(body) if callable(calls) else next(iter(calls[number:]), None) or {"text": "done"}
            if "status" in turn:
                self.refuse(turn["status"], turn["message"])
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(turn, number):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def refuse(self, status: int, message: str) -> None:
            body = json.dumps({"type": "error", "error": {"type": "error", "message": message}}).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
