"""Each command that calls a model, on each kind of model, and the one check of what a fault may leave behind.

Every kind ends at the same loopback server, which counts the replies that were paid for.
`RULERENT_ALL_FAULTS=1` tries each fault on every pair of command and kind, and not on a few.
"""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from planted import Planted
from projects import Run

COMMANDS = {
    "ablate": ("ablate", "--prose", "--gate", "--max-unmeasured", "none"),
    "draft": ("probes", "draft", "--count", "1"),
    "study": ("study", "run", "study"),
    "prune": ("prune", "--include", "ignored"),
    "calibrate": ("weigh", "--calibrate", "AGENTS.md", "a.md", "b.md", "c.md"),
}
KINDS = ("openai", "anthropic", "command", "claude-code")
IS_WIDE = bool(os.environ.get("RULERENT_ALL_FAULTS"))
PATIENCE = 120
_PLANTED = {"draft": Planted(*["unprobed"] * 5), "prune": Planted("vital", "ignored")}
_OWN = re.compile(
    r"\.rulerent/.*|study/replies/(index|round-\d+)\.jsonl|study/REPORT\.md|probes\.draft\.toml"
)
"""What the commands are there to write."""
_BRIDGE = """\
import json, os, socket, sys
open(os.path.join({pids!r}, str(os.getpid())), "w").close()
is_agent, given = "--print" in sys.argv, sys.stdin.read()
if is_agent:
    pile = open("CLAUDE.md").read() if os.path.exists("CLAUDE.md") else ""
    flag = "--append-system-prompt-file"
    system = open(sys.argv[sys.argv.index(flag) + 1]).read() if flag in sys.argv else ""
    given = json.dumps(dict(system=system, user=pile + "</instructions>" + given))
body = json.dumps(dict(messages=[dict(role=r, content=json.loads(given)[r]) for r in ("system", "user")]))
line = socket.create_connection(("127.0.0.1", {port}))
line.sendall(b"POST /chat HTTP/1.0\\r\\nContent-Length: %d\\r\\n\\r\\n%s" % (len(body), body.encode()))
head, _, content = line.makefile("rb").read().partition(b"\\r\\n\\r\\n")
if b" 200 " not in head:
    sys.exit(75)
try:
    reply = json.loads(content)
    text, sent = reply["choices"][0]["message"]["content"], reply["usage"]["prompt_tokens"]
except ValueError:
    sys.stdout.buffer.write(content)
    sys.exit()
if is_agent:
    print(json.dumps(dict(type="assistant", message=dict(content=[dict(type="text", text=text)]))))
    print(json.dumps(dict(type="result", is_error=False, usage=dict(input_tokens=sent))))
else:
    print(json.dumps(dict(text=text, usage=dict(input=sent, output=1))))
"""


def spread(*faults, kinds=KINDS, commands=tuple(COMMANDS)):
    """Rows of a command, a kind and a fault, in which each of them comes at least once."""
    if IS_WIDE:
        return list(itertools.product(commands, kinds, faults))
    rows = range(max(len(commands), len(faults)))
    return [tuple(each[row % len(each)] for each in (commands, kinds, faults)) for row in rows]


class Rig:
    def __init__(self, project, server, command, kind, monkeypatch):
        self.project, self.server, self.command = project, server, command
        self.root, self.state = project.root, project.root / ".rulerent"
        self.scratch, self.pids = self.root.parent / "scratch", self.root.parent / "pids"
        self.planted = _PLANTED.get(command, Planted("vital", "vital"))
        self.pile = self.root / ("CLAUDE.md" if kind == "claude-code" else "AGENTS.md")
        self.fault = lambda number: None
        """Is given the number of each request, and may return what the server plays in place of a reply."""
        self._lock, self._numbers, self.paid = threading.Lock(), itertools.count(), 0
        server.script = self._play
        self.pids.mkdir()
        self._prepare(self._model(kind, monkeypatch))
        self._learn_a_clean_run()

    def arguments(self, *more):
        words = (self.pile.name if word == "AGENTS.md" else word for word in COMMANDS[self.command])
        return (*words, "--yes", "--json", *more)

    def run(self, *more):
        return self.project.run(*self.arguments(*more))

    def start(self, *more, before=()):
        """In a process of its own."""
        return subprocess.Popen(
            [*before, *self.project.command(*self.arguments(*more))],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A test run that was started in the background passes on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def hold(self, number, and_later=False):
        """Returns two events: that this request has come, and that it may be answered."""
        reached, released = threading.Event(), threading.Event()

        def fault(at):
            if at == number or (and_later and at > number):
                reached.set()
                released.wait(PATIENCE)

        self.fault = fault
        return reached, released

    def check(self, *broken, lost=0):
        """The runs that met the fault gave no result, and the next one gives that of a clean run.

        `lost` is the most replies that may be paid for twice.
        """
        for run in broken:
            assert run.status not in (0, 1), run.stdout
            assert not run.stdout or set(run.json) == {"format", "error"}
        self.fault = lambda number: None
        assert self.result(self.run()) == self.clean
        assert self.needed <= self.paid <= self.needed + lost
        assert self.users_files() == self.files
        assert not list(self.scratch.iterdir())
        assert not [pid.name for pid in self.pids.iterdir() if _is_running(pid.name)]

    def result(self, run):
        """Without what tells a resumed run from a clean one."""
        assert run.status == 0, run.stderr
        if self.command == "study":
            scored = self.project.run("study", "score", "study", "--json").json
            return _without(scored, ("dates", "provenance"))
        found = _without(run.json, ("spending", "trials"))
        if self.command == "draft":
            drafts = self.root / found["file"]
            found["text"] = drafts.read_text()
            drafts.unlink()
        return found

    def users_files(self):
        files = {
            path.relative_to(self.root).as_posix(): held for path, held in self.project.snapshot().items()
        }
        return {name: held for name, held in files.items() if not _OWN.fullmatch(name)}

    def _play(self, request):
        if step := self.fault(next(self._numbers)):
            return step
        with self._lock:
            self.paid += 1
        if self.command == "draft":
            name = re.search(r"Label \w+ builds (\w+)", request.text)[1]
            examples = {"good": [name], "bad": ["something else"]}
            return json.dumps({"ask": "What is this one called?", "pass_if": {"contains": name}, **examples})
        return self.planted.reply(request) or "OK"

    def _model(self, kind, monkeypatch):
        if kind in ("openai", "anthropic"):
            return self.server.config(kind)
        bridge = _BRIDGE.format(pids=str(self.pids), port=self.server.origin.rpartition(":")[2])
        if kind == "command":
            self.project.write("model.py", bridge)
            return 'model = "command:python3 -S model.py"\noptions = { json = true }\n'
        program = self.root.parent / "bin/claude"
        program.parent.mkdir()
        program.write_text(f"#!{sys.executable} -S\n{bridge}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
        assert shutil.which("claude") == str(program)
        return 'model = "claude-code:"\n'

    def _prepare(self, model):
        self.planted.write(self.project, f"{model}concurrency = 2\nmargin = 0.5\nalpha = 0.25\n")
        (self.root / "AGENTS.md").rename(self.pile)
        for name in "abc":
            self.project.write(f"{name}.md", f"- Keep all that is in folder {name} short and plain.\n")
        if self.command == "study":
            self._succeed("study", "new", "study", "--template", "compare")
            design = self.root / "study/study.toml"
            design.write_text(design.read_text().replace("rounds  = 20", "rounds  = 3"))
            self._succeed("study", "register", "study")
        if self.command == "prune":
            self._succeed("ablate", "--prose", "--yes")
            (self.state / "replies.sqlite").unlink()

    def _learn_a_clean_run(self):
        self.files, self.paid = self.users_files(), 0
        ready = shutil.copytree(self.root, self.root.with_name("ready"))
        self.clean = self.result(self.run())
        self.needed = self.paid
        assert self.needed >= 5
        shutil.rmtree(self.root)
        ready.rename(self.root)
        self._numbers, self.paid = itertools.count(), 0

    def _succeed(self, *arguments):
        run = self.project.run(*arguments)
        assert run.status == 0, run.stderr


def ended(process):
    with process:
        process.wait(PATIENCE)
        stdout, stderr = process.stdout.read(), process.stderr.read()
    assert "Traceback" not in stderr, stderr
    return Run(process.returncode, stdout, stderr)


def says(process, words):
    """Reads its stderr up to these words. False if it ends without them."""
    return any(words in line for line in process.stderr)


def _without(value, keys):
    if isinstance(value, dict):
        return {key: _without(each, keys) for key, each in value.items() if key not in keys}
    return [_without(each, keys) for each in value] if isinstance(value, list) else value


def _is_running(pid):
    """One that has ended may wait for ever to be reaped, in a container without an init."""
    try:
        os.kill(int(pid), 0)
        return not Path("/proc").is_dir() or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
