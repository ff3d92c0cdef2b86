"""A program that stands in for `claude` or `codex`. It records each call, and then does as the test says."""

import json
import shutil
import sys
from pathlib import Path

from rulerent.core.request import PileText, Request, Task
from rulerent.models.kinds import make_model
from rulerent.project.model_config import ModelConfig

PROGRAM = """\
#!{python} -S
import json, os, subprocess, sys
play = json.load(open({folder!r} + "/play.json"))
top = os.getcwd()
while not os.path.isdir(top + "/.git"):
    top = os.path.dirname(top)
files = dict()
for folder, folders, names in os.walk(top):
    folders[:] = [name for name in folders if name != ".git"]
    for path in filter(os.path.isfile, (folder + "/" + name for name in names)):
        files[os.path.relpath(path, top)] = open(path, errors="replace").read()
words = sys.argv[1:]
settings = json.load(open(words[words.index("--settings") + 1])) if "--settings" in words else None
call = dict(words=words, top=top, files=files, env=dict(os.environ), settings=settings)
sys.stdin.read()
call["printed"] = subprocess.run(play["shell"], shell=True, stdout=subprocess.PIPE, text=True).stdout
with open({folder!r} + "/calls.jsonl", "a") as log:
    print(json.dumps(call), file=log)
print(play["stdout"])
print(play["stderr"], file=sys.stderr)
sys.exit(play["status"])
"""


def claude_says(text="done", **result):
    message = {"model": "fake", "content": [{"type": "text", "text": text}]}
    ending = {"type": "result", "subtype": "success", "is_error": False, "result": text, **result}
    return [{"type": "system", "subtype": "init"}, {"type": "assistant", "message": message}, ending]


def codex_says(text="done", **usage):
    item = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    return [{"type": "turn.started"}, item, {"type": "turn.completed", "usage": usage}]


def pile(files):
    return tuple(PileText(path, source, source.strip()) for path, source in files.items())


class FakeAgent:
    def __init__(self, folder: Path, root: Path, monkeypatch) -> None:
        """PATH then holds no other agent: that would be somebody's own."""
        self.folder, self.root = folder, root
        folder.mkdir()
        for name in ("claude", "codex"):
            (folder / name).write_text(PROGRAM.format(python=sys.executable, folder=str(folder)))
            (folder / name).chmod(0o755)
        for name in ("git", "cat", "rm", "mkdir", "ln", "chmod", "sleep"):
            (folder / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setenv("CODEX_API_KEY", "dummy")
        assert shutil.which("claude") == str(folder / "claude")
        (root / ".git").mkdir(exist_ok=True)
        self.play(claude_says())

    def play(self, events=(), *, shell="", stderr="", status=0):
        stdout = "\n".join(event if isinstance(event, str) else json.dumps(event) for event in events)
        play = {"stdout": stdout, "shell": shell, "stderr": stderr, "status": status}
        (self.folder / "play.json").write_text(json.dumps(play))

    def model(self, name="claude-code:", *, cwd="", skip=(), **config):
        return make_model(ModelConfig(model=name, **config), self.root, self.root / cwd, skip)

    def answers(self, model, *requests):
        found = []
        try:
            model.start()
            model.answer(requests, lambda _, answer: found.append(answer))
        finally:
            model.close()
        return found

    def ask(self, variant=(), name="claude-code:", **config):
        return self.answers(self.model(name, **config), Request(variant, "Go."))[0]

    def work(self, variant=(), name="claude-code:", check=None, **config):
        return self.answers(self.model(name, **config), Request(variant, "Go.", task=Task(check)))[0]

    @property
    def calls(self):
        path = self.folder / "calls.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def files(self):
        """Those of the copy, at the start of the last call."""
        return self.calls[-1]["files"]
