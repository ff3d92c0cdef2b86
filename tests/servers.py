"""A scripted server on loopback that speaks Chat Completions and Messages.

with Server(lambda request: "pnpm add x" if "Use pnpm" in request.text else "npm i x") as server:
    project.write("rulerent.toml", "[prose]\\n" + server.config("openai"))
"""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEMPLATE_TOKENS = 7
"""What the server adds to each count, as a chat template would."""


@dataclass(frozen=True)
class Recorded:
    path: str
    headers: dict
    """With lower-case names."""
    body: dict
    number: int
    """From 0, in the order of arrival."""

    @property
    def api(self):
        path = self.path.partition("?")[0]
        return "count" if path.endswith("/count_tokens") else "messages" if "/messages" in path else "chat"

    @property
    def system(self):
        return _joined([self.body.get("system", ""), *self._contents("system")])

    @property
    def user(self):
        return _joined(self._contents("user"))

    @property
    def text(self):
        """All that the model reads."""
        return _joined([self.system, self.user])

    @property
    def ask(self):
        """What follows the pile."""
        return self.user.rpartition("</instructions>")[2].strip()

    def _contents(self, role):
        return [message["content"] for message in self.body.get("messages", []) if message["role"] == role]


@dataclass(frozen=True)
class Says:
    """A well-formed reply. A script may return its text alone."""

    text: str
    cut_off: bool = False
    usage: dict | None = None
    """In the API's own words, in place of the count of words."""


@dataclass(frozen=True)
class Raw:
    """A body that is neither text nor bytes is sent as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Cut:
    """Drops the connection: at once, or halfway through a reply with this text."""

    text: str | None = None


def failure(status, message="scripted failure", kind="api_error", retry_after=None):
    """An error in a shape that both APIs use."""
    body = {"type": "error", "error": {"type": kind, "code": kind, "message": message}}
    return Raw(status, body, {} if retry_after is None else {"Retry-After": str(retry_after)})


class Server:
    """`script(Recorded)` returns a text, Says, Raw or Cut. It runs in many threads at once.

    `count(text)` gives the tokens of a text. A request to count_tokens gets that unless the script fails it.
    """

    def __init__(self, script=lambda request: "ok", count=lambda text: len(text.split())):
        self.script, self.count = script, count
        self.requests = []
        self.peak = 0
        """The most requests that the script has held at once."""
        self._running, self._lock = 0, threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    def url(self, kind="openai"):
        return self.origin + ("/v1" if kind == "openai" else "")

    def config(self, kind="openai", name="scripted"):
        """The lines of a TOML table that choose this server."""
        return f'model = "{kind}:{name}"\nbase_url = "{self.url(kind)}"\n'

    def play(self, path, headers, body):
        with self._lock:
            request = Recorded(path, headers, body, len(self.requests))
            self.requests.append(request)
            self._running += 1
            self.peak = max(self.peak, self._running)
        try:
            return request, self.script(request)
        finally:
            with self._lock:
                self._running -= 1

    def document(self, request, says):
        sent, written = self.count(request.text) + TEMPLATE_TOKENS, self.count(says.text)
        if request.api == "count":
            return {"input_tokens": sent}
        common = {"id": f"reply-{request.number}", "model": request.body.get("model")}
        if request.api == "messages":
            return common | {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "text", "text": says.text}],
                "stop_reason": "max_tokens" if says.cut_off else "end_turn",
                "usage": says.usage or {"input_tokens": sent, "output_tokens": written},
            }
        message = {"role": "assistant", "content": says.text}
        usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
        return common | {
            "object": "chat.completion",
            "created": 0,
            "choices": [
                {"index": 0, "message": message, "finish_reason": "length" if says.cut_off else "stop"}
            ],
            "usage": says.usage or usage,
        }


class _Http(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client that is killed, or that times out, is part of many tests.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionError
        server = self.server.owner
        headers = {name.lower(): value for name, value in self.headers.items()}
        request, step = server.play(self.path, headers, json.loads(content or "{}"))
        if isinstance(step, Cut):
            if step.text is not None:
                self._send(Raw(body=server.document(request, Says(step.text))), share=0.5)
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        elif isinstance(step, Raw):
            self._send(step)
        else:
            self._send(Raw(body=server.document(request, Says(step) if isinstance(step, str) else step)))

    do_GET = do_POST

    def _send(self, raw, share=1):
        body = raw.body if isinstance(raw.body, str | bytes) else json.dumps(raw.body)
        content = body.encode() if isinstance(body, str) else body
        self.send_response_only(raw.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)} | raw.headers
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: int(len(content) * share)])

    def log_message(self, *parts):
        pass


def _joined(contents):
    texts = [
        content if isinstance(content, str) else "\n\n".join(block["text"] for block in content)
        for content in contents
    ]
    return "\n\n".join(filter(None, texts))
