"""Lines of agents' logs, in the shapes of those in `observed/`."""

import itertools
import json
from pathlib import Path

_ids = itertools.count()
NOON = "2026-03-01T12:00:00.000Z"


def claude(cwd, given, tool="Bash", id=None, time=NOON, **fields):
    block = {
        "type": "tool_use",
        "id": id or f"toolu_{next(_ids)}",
        "name": tool,
        "input": {"command": given} if isinstance(given, str) else given,
    }
    return {
        "type": "assistant",
        "message": {"content": [block]},
        "cwd": str(cwd),
        "timestamp": time,
        **fields,
    }


def codex(kind, time=NOON, **payload):
    return {"timestamp": time, "type": kind, "payload": payload}


def session(cwd):
    return codex("session_meta", cwd=str(cwd))


def function(name, id=None, **arguments):
    called = id or f"call_{next(_ids)}"
    return codex(
        "response_item", type="function_call", name=name, call_id=called, arguments=json.dumps(arguments)
    )


def script(id, source):
    return codex("response_item", type="custom_tool_call", name="exec", call_id=id, input=source)


def script_end(id, error=None):
    text = f"Script failed\nOutput:\nScript error:\n{error}" if error else "Script completed\n"
    return codex("response_item", type="custom_tool_call_output", call_id=id, output=text)


def executed(command):
    item = {"type": "CommandExecution", "id": f"exec-{next(_ids)}", "command": ["/bin/bash", "-lc", command]}
    return codex("event_msg", type="item_completed", item=item | {"exit_code": 0})


def write(path: Path, *lines) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        b"".join(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n" for line in lines)
    )
    return str(path)


def observed(name: str, folder: Path, project: Path) -> str:
    text = (Path(__file__).parent / "observed" / f"{name}.jsonl").read_text()
    return write(folder / f"{name}.jsonl", text.replace("{project}", str(project)).encode())
