"""What a real agent sends to the model when it is started in a tree."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from real.agents.stage import drive, namespace, program


def can_manage() -> bool:
    """Managed files need an /etc of the test's own."""
    return bool(namespace())


def sent(agent: str, cwd: Path, home: Path, reads: Sequence[Path] = (), etc: Path | None = None) -> list[str]:
    """The text of each request: the first, and one more after each file that the model reads."""
    tmp = home.parent / "tmp"
    tmp.mkdir(exist_ok=True)
    job = {
        "agent": agent,
        "program": str(program(agent)),
        "cwd": str(cwd),
        "home": str(home),
        "tmp": str(tmp),
        "etc": str(etc) if etc else None,
        "calls": [{"name": "Read", "input": {"file_path": str(path)}} for path in reads],
    }
    result = drive(Path(__file__).with_name("drive_tree.py"), job)
    assert result["requests"], result["stderr"]
    bodies = map(json.loads, result["requests"])
    return ["\n".join(_texts(body.get("messages") or body["input"])) for body in bodies]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts([value.get("text"), value.get("content")])
