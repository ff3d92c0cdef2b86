"""Peak memory and speed of `rulerent cases replay`, on generated logs in which every call is different.

    python benchmarks/replay.py [--megabytes 1000] [--result-bytes 1000] [--huge-line 300] [--draft]

Half of the bytes are Claude Code's, a quarter Codex's function calls and a quarter its code mode. The
project has permissions for both agents and no hooks, whose cost is that of starting them.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

COMMANDS = (
    "git show HEAD~{n} --stat",
    "pytest tests/test_{n}.py -q | tail -5",
    "cd src && grep -rn name_{n} .",
    "npm run build -- --tag={n}",
    "rm -rf build/{n}",
)
TIME = "2026-03-01T12:00:00.000Z"
Lines = Callable[[int, str, str], list[dict]]


def command(n: int) -> str:
    return COMMANDS[n % len(COMMANDS)].format(n=n)


def claude_code(n: int, cwd: str, result: str) -> list[dict]:
    use = {"type": "tool_use", "id": f"toolu_{n}", "name": "Bash", "input": {"command": command(n)}}
    if n % 3 == 0:
        use |= {"name": "Write", "input": {"file_path": f"{cwd}/src/{n}.py", "content": result}}
    answer = {"type": "tool_result", "tool_use_id": use["id"], "content": "ok" if n % 3 == 0 else result}
    return [
        {"type": kind, "message": {"content": [block]}, "cwd": cwd, "timestamp": TIME, "gitBranch": "main"}
        for kind, block in (("assistant", use), ("user", answer))
    ]


def codex_line(kind: str, **payload: object) -> dict:
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_functions(n: int, cwd: str, result: str) -> list[dict]:
    arguments = json.dumps({"cmd": command(n)})
    return [
        codex_line("turn_context", cwd=cwd),
        codex_line(
            "response_item", type="function_call", name="exec_command", call_id=f"c{n}", arguments=arguments
        ),
        codex_line("response_item", type="function_call_output", call_id=f"c{n}", output=result),
    ]


def codex_scripts(n: int, cwd: str, result: str) -> list[dict]:
    source = f"const r = await tools.exec_command({{cmd: {json.dumps(command(n))}}}); text(r.output);"
    item = {"type": "CommandExecution", "id": f"e{n}", "command": ["bash", "-lc", command(n)], "exit_code": 0}
    output = f"Script completed\n{result}"
    return [
        codex_line("turn_context", cwd=cwd),
        codex_line("response_item", type="custom_tool_call", name="exec", call_id=f"c{n}", input=source),
        codex_line("event_msg", type="item_completed", item=item),
        codex_line("response_item", type="custom_tool_call_output", call_id=f"c{n}", output=output),
    ]


def generate(folder: Path, project: Path, options: argparse.Namespace) -> int:
    """Returns the number of calls."""
    result = ("a line of output\n" * options.result_bytes)[: options.result_bytes]
    shares: dict[Lines, float] = {claude_code: 0.5, codex_functions: 0.25, codex_scripts: 0.25}
    calls = 0
    for lines, share in shares.items():
        with (folder / f"{lines.__name__}.jsonl").open("wb") as file:
            while file.tell() < share * options.megabytes * 1e6:
                file.writelines(
                    f"{json.dumps(line)}\n".encode() for line in lines(calls, str(project), result)
                )
                calls += 1
    with (folder / "huge-line.jsonl").open("wb") as file:
        file.writelines(b"x" * 10**6 for _ in range(options.huge_line))
    return calls


def configure(home: Path) -> None:
    allow = ["Bash(pytest *)", "Bash(npm run *)", "Edit(src/**)", *(f"Bash(tool{n} *)" for n in range(145))]
    permissions = {"allow": allow, "deny": ["Bash(rm -rf *)", "Read(.env)"]}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}, indent=1))
    (home / ".codex/rules").mkdir(parents=True)
    rules = (f'prefix_rule(pattern=["{name}"])\n' for name in ("pytest", "npm", *range(48)))
    (home / ".codex/rules/default.rules").write_text("".join(rules))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--result-bytes", type=int, default=1000, help="the size of each call's result")
    parser.add_argument("--huge-line", type=int, default=300, help="megabytes of one more, bad, line")
    parser.add_argument("--draft", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="rulerent-benchmark-") as temporary:
        home, project, logs = (Path(temporary, name).resolve() for name in ("home", "project", "logs"))
        for folder in (home, project, project / ".git", logs):
            folder.mkdir()
        configure(home)
        calls = generate(logs, project, options)
        env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "TMPDIR") if name in os.environ}
        env |= {"HOME": str(home), "RULERENT_MANAGED_DIR": str(home / "managed")}
        words = [sys.executable, "-m", "rulerent", "cases", "replay", str(logs), "--json"]
        words += ["--draft", "draft.jsonl"] if options.draft else []
        start = time.monotonic()
        done = subprocess.run(words, cwd=project, env=env, capture_output=True, text=True)
        wall = time.monotonic() - start
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    found, usage = json.loads(done.stdout), resource.getrusage(resource.RUSAGE_CHILDREN)
    assert found["calls"] == found["distinct"] == calls, (found["calls"], found["distinct"], calls)
    cpu = usage.ru_utime + usage.ru_stime
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"{options.megabytes} MB, {calls:,} distinct calls, {found['bad_lines']} bad lines")
    print(f"peak RSS {peak:.0f} MB; {cpu:.0f} s of CPU, {wall:.0f} s in all")
    print(f"{options.megabytes / cpu:.1f} MB and {calls / cpu:,.0f} calls a CPU second")


if __name__ == "__main__":
    main()
