"""Looking at a project starts no program, opens no connection and loads none of its code."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

from gates import git
from planted import Planted

LOOKING = [
    "scan --all",
    "weigh",
    "weigh --agent codex",
    "weigh --tokenizer tokenizer.json",
    "explain ./tripwire",
    "explain ./tripwire --agent codex",
    "rules",
    "init --print",
    "report -o report.html",
    "report --format sarif -o report.sarif",
    "probes check",
]
WATCHER = """
import json, sys
root, commands, seen = sys.argv[1], json.loads(sys.argv[2]), []
STARTS = ("subprocess.", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "pty.",
          "socket.connect", "socket.getaddrinfo", "socket.sendto", "pickle.")
def watch(event, given):
    name = given[0].co_filename if event == "exec" else given[0] if event == "ctypes.dlopen" else ""
    is_ours = event == "exec" and name.startswith("<") and "tripwire" in str(given[0].co_consts)
    if event.startswith(STARTS) or str(name).startswith(root) or is_ours:
        seen.append(event)
sys.addaudithook(watch)
from rulerent.cli.main import main
results = {}
for command in commands:
    results[command] = [main(command.split()), seen[:]]
    seen.clear()
open(sys.argv[3], "w").write(json.dumps(results))
"""
TRIPS = 'import os\nos.system("./tripwire")\n'


def tripwire(path, log):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\necho "$0" >> "{log}"\n')
    path.chmod(0o755)


def hostile(project, log):
    """Every place where a project can name a program names one that leaves a trace."""
    tripwire(project.root / "tripwire", log)
    Planted("vital").write(project, 'model = "command:./tripwire"\n')
    project.write("CLAUDE.md", "@AGENTS.md\n\nRun !`./tripwire`, `make go` and `npm run go`.\n")
    project.write(
        ".claude/skills/s/SKILL.md", '---\nname: !!python/object/apply:os.system ["./tripwire"]\n---\n'
    )
    project.write("Makefile", "X := $(shell ./tripwire)\ngo:\n")
    project.write("guard.py", f'{TRIPS}DENY = ["rm", os.popen("./tripwire").read()]\n')
    project.write("guard.sh", './tripwire\ncase "$(cat)" in *rm*) echo "$(./tripwire)";; esac\n')
    project.write("guard.js", 'require("child_process").execSync("./tripwire");\nconst DENY = [/rm/];\n')
    project.write("list.txt", "rm\n")
    project.write(".gitleaks.toml", "[[rules]]\nid = 'a'\nregex = 'rm'\n")
    hooks = [{"type": "command", "command": run} for run in ("python3 guard.py", "$(./tripwire) guard.sh")]
    events = {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}], "SessionStart": [{"hooks": hooks}]}
    settings = {"hooks": events, "apiKeyHelper": "./tripwire", "permissions": {"deny": ["Bash(rm *)"]}}
    project.write(".claude/settings.json", json.dumps(settings))
    project.write(".codex/hooks.json", json.dumps({"hooks": events}))
    project.write(".codex/config.toml", 'notify = ["./tripwire"]\n[mcp_servers.a]\ncommand = "./tripwire"\n')
    project.write(".codex/rules/a.rules", 'prefix_rule(pattern = ["./" + "tripwire"], decision = "allow")\n')
    project.cases(flag=["rm x; ./tripwire"], ok=["$(./tripwire)"])
    project.policy("python", files=["guard.py"], run="python3 guard.py")
    project.policy("node", files=["guard.js"], run="node guard.js")
    project.policy("registered", files=["guard.py"], settings=".claude/settings.json")
    project.policy("shell", kind="command", files=["guard.sh"], run="bash guard.sh")
    project.policy("entries", kind="permissions", files=[".claude/settings.json"])
    project.policy("list", kind="patterns", files=["list.txt"], dialect="posix")
    project.policy("preset", kind="scanner", files=[".gitleaks.toml"], preset="gitleaks")
    project.policy("engine", kind="scanner", files=["list.txt"], run="./tripwire {cases}")
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}
    project.write("tokenizer.json", json.dumps({"version": "1.0", "model": model}))
    project.write("tokenizer_config.json", '{"auto_map": {"AutoTokenizer": ["guard.Tokenizer", null]}}')
    assert (
        project.run("study", "new", "study", "--template", "compare", "--against-pile", "CLAUDE.md").status
        == 0
    )
    git(project.root, "init", "--quiet")
    for key in ("core.fsmonitor", "core.pager", "filter.a.clean"):
        git(project.root, "config", key, "./tripwire")
    project.write(".gitattributes", "* filter=a\n")


def test_looking_executes_nothing(project, tmp_path):
    log, results = tmp_path / "log", tmp_path / "results.json"
    hostile(project, log)
    for name in ("git", "sh", "bash", "python3", "node", "grep", "gitleaks", "claude", "codex", "bwrap"):
        tripwire(tmp_path / "bin" / name, log)
    commands = [command for command in LOOKING if "tokenizer" not in command or find_spec("tokenizers")]
    # The last one does run a program, which shows that the watch works.
    arguments = str(project.root), json.dumps([*commands, "gate --record"]), str(results)
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    done = subprocess.run(
        [sys.executable, "-P", "-c", WATCHER, *arguments],
        cwd=project.root,
        env=environment,
        capture_output=True,
    )
    found = json.loads(results.read_text())
    assert "subprocess.Popen" in found.pop("gate --record")[1]
    assert found == {command: [0, []] for command in commands}, done.stderr.decode()
    assert set(log.read_text().splitlines()) == {str(tmp_path / "bin/git")}


def test_no_file_of_the_project_takes_the_place_of_a_module(project, tmp_path):
    """Python itself imports a few modules to start `-m`. The command `rulerent` has no such gap."""
    listing = "import runpy, sys; print(*sys.modules)"
    early = subprocess.run(
        [sys.executable, "-P", "-c", listing], capture_output=True, text=True
    ).stdout.split()
    for name in {*sys.stdlib_module_names, "rich", "msgspec", "yaml", "markdown_it"} - {*early, "__main__"}:
        project.write(f"{name}.py", f"open({str(tmp_path / 'ran')!r}, 'a').write(__name__)\n")
    project.write("CLAUDE.md", "---\na: b\n---\n- See @AGENTS.md\n")
    done = subprocess.run(
        [sys.executable, "-m", "rulerent"], cwd=project.root, capture_output=True, text=True
    )
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False), done.stderr
    assert "CLAUDE.md" in done.stdout
