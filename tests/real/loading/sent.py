"""What a real agent sends to the model when it is started in a tree."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from real.agents.stage import SYSTEM_PATH, _namespace, program


def can_manage() -> bool:
    """Managed files need an /etc of the test's own."""
    return bool(_namespace())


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
        "has_namespace": bool(_namespace()),
    }
    with subprocess.Popen(
        [*_namespace(), sys.executable, "-B", str(Path(__file__).with_name("drive_tree.py"))],
        env={"PATH": SYSTEM_PATH},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as driver:
        try:
            stdout, stderr = driver.communicate(json.dumps(job), timeout=120)
        except BaseException:
            os.killpg(driver.pid, signal.SIGKILL)
            raise
    assert driver.returncode == 0, stderr
    result = json.loads(stdout)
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
