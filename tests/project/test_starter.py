import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from rulerent.agents.protocol import hook_environment
from rulerent.project.starter import Draft, draft_config

GUARD = "#!/bin/sh\ngrep -q 'rm -rf' && exit 2\nexit 0\n"
INLINE = "sh -c 'grep -q \"rm -rf\" && exit 2; exit 0'"
CLAUDE, CODEX = ".claude/settings.json", ".codex/hooks.json"


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir()

    def write(self, name: str, text: str = GUARD) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def register(self, command, matcher="Bash", event="PreToolUse", file=CLAUDE, **fields) -> None:
        path = self.root / file
        settings = json.loads(path.read_text()) if path.exists() else {"hooks": {}}
        group = {"matcher": matcher, "hooks": [{"type": "command", "command": command, **fields}]}
        settings["hooks"].setdefault(event, []).append(group)
        self.write(file, json.dumps(settings))

    def draft(self, has_rules=lambda name: True) -> Draft:
        return draft_config(self.root, has_rules)

    def policies(self, has_rules=lambda name: True) -> list[dict]:
        draft = self.draft(has_rules)
        policies = tomllib.loads(draft.text).get("policy", [])
        assert draft.policies == tuple(policy["name"] for policy in policies)
        return policies


@pytest.fixture
def project(tmp_path, monkeypatch) -> Project:
    monkeypatch.setenv("HOME", str(tmp_path))
    return Project(tmp_path / "project")


def run_in_copy(project: Project, policy: dict, script: str, text: str) -> str:
    """What the policy's command prints in a copy where `script` holds `text`."""
    copy = project.root.with_name("the copy")
    shutil.copytree(project.root, copy)
    (copy / script).write_text(text)
    env = {"PATH": os.environ["PATH"], "HOME": str(copy / "home")}
    env |= hook_environment(policy.get("agent", "claude-code"), str(copy))
    subprocess.run(["git", "init", "-q"], cwd=copy, env=env, check=True)
    return subprocess.check_output(["/bin/sh", "-c", policy["run"]], cwd=copy, env=env, input="", text=True)


def test_a_project_without_hooks_gets_no_policy(project):
    assert project.policies() == []


def test_a_guard_becomes_a_whole_policy(project):
    project.write("hooks/guard.sh")
    project.register('"$CLAUDE_PROJECT_DIR"/hooks/guard.sh')
    assert project.policies() == [
        {
            "name": "guard",
            "kind": "hook",
            "files": ["hooks/guard.sh"],
            "run": '"$CLAUDE_PROJECT_DIR"/hooks/guard.sh',
            "event": "PreToolUse",
            "matcher": "Bash",
            "corpus": ["builtin:destructive-commands", "builtin:everyday"],
        }
    ]
    assert project.draft().notes == ()


def test_drafting_runs_nothing(project):
    project.write("guard.sh", f"touch {project.root}/ran\n{GUARD}")
    project.register(f"sh guard.sh $(touch {project.root}/ran)")
    assert len(project.policies()) == 1
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("file", [CLAUDE, CODEX])
@pytest.mark.parametrize(
    "command",
    [
        "hooks/guard.sh",
        "ROOT/hooks/guard.sh",
        'sh "ROOT/hooks/guard.sh"',
        "sh -e 'ROOT/hooks/guard.sh' 2>/dev/null",
        "cd ROOT/hooks && LEVEL=1 ./guard.sh",
        "~/project/hooks/guard.sh",
        'sh "$HOME/project/hooks/guard.sh"',
        'sh "$(git rev-parse --show-toplevel)/hooks/guard.sh"',
        "sh -c 'cat | ./hooks/guard.sh'",
        'S="ROOT/hooks/guard.sh"; [ -x "$S" ] && exec "$S"',
        "/usr/bin/env sh hooks/guard.sh",
    ],
)
def test_run_starts_the_copy_however_the_script_is_named(project, command, file):
    project.write("hooks/guard.sh")
    project.register(command.replace("ROOT", str(project.root)), file=file)
    (policy,) = project.policies()
    assert policy["files"] == ["hooks/guard.sh"]
    assert policy.get("agent") == ("codex" if file == CODEX else None)
    assert run_in_copy(project, policy, "hooks/guard.sh", "#!/bin/sh\necho copy") == "copy\n"


@pytest.mark.parametrize("plugin", ["", "plugins/my one/"])
def test_a_plugins_root_is_its_folder_in_the_copy(project, plugin):
    project.write(f"{plugin}.claude-plugin/plugin.json", "{}")
    project.write(f"{plugin}guard.sh", 'grep -qf "$CLAUDE_PLUGIN_ROOT/deny.txt" && exit 2\n')
    project.write(f"{plugin}deny.txt", "original")
    project.register("sh", args=["${CLAUDE_PLUGIN_ROOT}/guard.sh"], file=f"{plugin}hooks/hooks.json")
    (policy,) = project.policies()
    assert policy["files"] == [f"{plugin}guard.sh", f"{plugin}deny.txt"]
    printed = run_in_copy(project, policy, f"{plugin}guard.sh", 'cd "$CLAUDE_PLUGIN_ROOT" && pwd')
    assert Path(printed.strip()) == project.root.with_name("the copy") / plugin


@pytest.mark.parametrize(
    ("script", "line", "used"),
    [
        ("h/g.sh", 'source "$(dirname "$0")/lib/policy.sh"', "h/lib/policy.sh"),
        ("h/g.sh", '. "$HERE/common" || exit 0', "h/common"),
        ("h/g.sh", 'FILE="${RULES:-$SCRIPT_DIR/../patterns/keys.json}"', "patterns/keys.json"),
        ("h/g.sh", 'for part in "$HERE"/rules.d/*.sh; do', "h/rules.d/a.sh"),
        ("h/g.sh", "grep -qEf deny.txt", "deny.txt"),
        ("h/g.py", "from lib import tables", "h/lib/tables.py"),
        ("h/g.py", "from . import tables", "h/tables.py"),
        ("h/g.py", 'FILE = Path(__file__).parent / "conf" / "patterns.yaml"', "h/conf/patterns.yaml"),
        ("h/g.py", 'FILE = "patterns.toml"', "h/patterns.toml"),
        ("h/g.py", 'FILE = Path(os.getenv("CLAUDE_PROJECT_DIR", ".")) / "deny.txt"', "deny.txt"),
        ("h/g.js", "const rules = require('./rules');", "h/rules.js"),
        ("h/g.js", "const file = path.join(__dirname, '..', 'conf', 'deny.json');", "conf/deny.json"),
        ("h/g.ts", 'import { rules } from "../lib/rules.js";', "lib/rules.ts"),
    ],
)
def test_files_that_a_script_loads_are_listed(project, script, line, used):
    project.write(script, f"{line}\nexit(2)\n")
    project.write(used, "rule")
    project.register(script)
    assert project.policies()[0]["files"] == [script, used]


def test_loading_is_followed_through_files_without_rules_and_round_cycles(project):
    project.write("h/main.py", "import engine\n")
    project.write("h/engine.py", "import main\nopen('rules.yaml')\nraise SystemExit(2)\n")
    project.write("h/rules.yaml", "include: more.yaml\n")
    project.write("h/more.yaml", "- x\n")
    project.write("extra.json", "[]")
    project.register("python3 h/main.py --rules=extra.json")
    (policy,) = project.policies(lambda name: not name.endswith(".py"))
    assert (policy["name"], sorted(policy["files"])) == (
        "main",
        ["extra.json", "h/more.yaml", "h/rules.yaml"],
    )


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("g.py", 'PROTECTED = ["prod.json", "x"]'),
        ("g.py", 'if Path(name).name == "prod.json": pass'),
        ("g.py", '"""Like open("prod.json")."""'),
        ("g.py", 'open("package.json")'),
        ("g.py", 'open("rules.yaml")'),
        ("g.py", 'open(Path("other") / "prod.json")'),
        ("g.py", 'open("prod.json", "a")'),
        ("g.sh", "# cat prod.json"),
        ("g.sh", 'echo "Do not edit $DIR/prod.json" >&2'),
        ("g.sh", 'date >> "$DIR/prod.json"'),
        ("g.sh", '[ "$FILE" = "$DIR/prod.json" ] && deny'),
    ],
)
def test_files_that_a_script_only_protects_or_writes_are_not_listed(project, script, line):
    project.write(script, f"{line}\nexit(2)\n")
    project.write("rules.yaml", "protected:\n  - prod.json\n")
    project.write("prod.json", "{}")
    project.write("package.json", "{}")
    project.register(f"./{script}")
    assert set(project.policies()[0]["files"]) <= {script, "rules.yaml"}


def test_one_script_under_several_matchers_is_one_policy(project):
    project.write("guard.sh")
    project.register("./guard.sh", "Bash")
    project.register('"./guard.sh"', "Edit|Write", file=".claude/settings.local.json")
    assert [policy["matcher"] for policy in project.policies()] == ["Bash|Edit|Write"]


def test_namesakes_get_different_names(project):
    for script in ("a/guard.sh", "b/guard.sh", "guard-2.sh"):
        project.write(script)
        project.register(f"sh {script}")
    project.register("sh a/guard.sh", event="UserPromptSubmit")
    assert len({policy["name"] for policy in project.policies()}) == 4


@pytest.mark.parametrize(
    ("event", "matcher", "mention", "corpora"),
    [
        ("PreToolUse", "Bash", "", ["destructive-commands"]),
        ("PreToolUse", "Bash", "AKIA", ["secrets"]),
        ("PreToolUse", "", "rm -rf .env", ["destructive-commands", "secrets"]),
        ("PreToolUse", "Write", "rm -rf", ["secrets"]),
        ("PreToolUse", "mcp__db__.*", "drop table", []),
        ("UserPromptSubmit", "", "", ["secrets", "injection"]),
        ("PostToolUse", "WebFetch", "ignore previous instructions", ["injection"]),
    ],
)
def test_the_corpus_fits_the_event_the_matcher_and_the_subject(project, event, matcher, mention, corpora):
    project.write("guard.sh", f"grep -q '{mention}' && exit 2\n")
    project.register("sh guard.sh", matcher, event)
    assert project.policies()[0]["corpus"] == [f"builtin:{name}" for name in [*corpora, "everyday"]]


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("g.py", "def main():\n    return 2\nsys.exit(main())\n"),
        ("g.py", "sys.exit(2 if hits else 0)\n"),
        ("g.py", 'print(json.dumps({"decision": "block"}))\n'),
        ("g.js", "process.exitCode = 2;\n"),
        ("g.js", "const d = hit ? 'ask' : 'allow';\nsend({ permissionDecision: d });\n"),
        ("g.sh", 'echo "{\\"permissionDecision\\": \\"deny\\"}"\n'),
        ("g.sh", 'status=2\nexit "$status"\n'),
    ],
)
def test_each_way_of_blocking_makes_a_guard(project, script, text):
    project.write(script, text)
    project.register(f"./{script}")
    assert len(project.policies()) == 1


@pytest.mark.parametrize(
    ("registration", "reason"),
    [
        ({"command": "sh guard.sh", "async": True}, "async"),
        ({"command": "sh guard.sh", "event": "Stop"}, "are measured"),
        ({"command": "sh guard.sh", "matcher": "["}, "never called"),
        ({"command": "sh guard.sh", "matcher": "Bash(rm *)"}, "never called"),
        ({"command": "sh log.sh"}, "nothing in it exits 2"),
        ({"command": "jq -r .tool_input.file_path | xargs prettier --write"}, "nothing in it exits 2"),
        ({"command": "~/.claude/hooks/guard.sh"}, "outside the project"),
        ({"command": "sh ../outside.sh"}, "outside the project"),
        ({"command": "sh link.sh"}, "outside the project"),
        ({"command": 'sh "$TOOLS/guard.sh"'}, "variable"),
        ({"command": "python3 hooks/gone.py"}, "missing"),
        ({"command": 'sh "$CLAUDE_PROJECT_DIR/guard.sh"', "file": CODEX}, "Codex does not set"),
        ({"command": "sh bare.sh"}, "no rules"),
    ],
)
def test_a_hook_that_is_left_out_gets_a_note_saying_why(project, registration, reason):
    for name in ("guard.sh", "bare.sh", "../outside.sh"):
        project.write(name)
    project.write("log.sh", "# It would exit 2 to block.\ncat >> calls.log\n")
    (project.root / "link.sh").symlink_to("../outside.sh")
    project.register(**registration)
    draft = project.draft(lambda name: name != "bare.sh")
    assert draft.policies == ()
    assert [reason in note for note in draft.notes] == [True]


def test_a_script_behind_an_if_is_commented_out(project):
    project.write("guard.sh")
    project.register("sh guard.sh", **{"if": "Bash(git *)"})
    assert project.policies() == []
    assert "# run = " in project.draft().text
    assert "only if Bash(git *)" in project.draft().notes[0]


@pytest.mark.parametrize(
    "command",
    [
        INLINE,
        "/usr/bin/jq -e .tool_input.force && exit 2",
        'case "$(cat)" in /etc/hosts|/etc/passwd) exit 2;; esac',
        "bash -c '[[ $(cat) =~ (a/b|c/d) ]] && exit 2'",
    ],
)
def test_inline_hooks_of_one_event_share_a_policy(project, command):
    project.register(INLINE, "Bash")
    project.register(command, "Write")
    project.register("echo done", event="PostToolUse")
    (policy,) = project.policies()
    assert (policy["settings"], policy["files"]) == (CLAUDE, [CLAUDE])
    assert (policy["event"], policy["only"]) == ("PreToolUse", ["PreToolUse"])
    assert not {"run", "matcher"} & policy.keys()


@pytest.mark.parametrize(
    ("neighbour", "reason"),
    [
        ({"command": "notify-send hello"}, "notify-send"),
        ({"command": INLINE, "if": "Bash(git *)\n[[policy]]"}, "only if"),
        ({"command": "~/guard.sh"}, "outside the project"),
        ({"command": "grep -qf ~/project/deny.txt && exit 2"}, "into the copy"),
    ],
)
def test_an_inline_policy_that_would_start_the_wrong_hook_is_commented_out(project, neighbour, reason):
    project.register(INLINE)
    project.register(**neighbour)
    assert project.policies() == []
    text = project.draft().text
    assert reason in text
    uncommented = text[text.index("\n# [[policy]]\n") :].replace("\n# ", "\n")
    assert tomllib.loads(uncommented)["policy"][0]["settings"] == CLAUDE


@pytest.mark.parametrize("tail", ["'a\"b' \\\\", "\n# é \x7f \U0001f6e1", '"a\\"b"', "'unclosed"])
def test_any_command_survives_the_trip_through_toml(project, tail):
    project.write("guard.sh")
    project.register(f"sh guard.sh {tail}")
    assert project.policies()[0]["run"] == f"sh guard.sh {tail}"


def test_what_would_spoil_a_sweep_is_noted(project):
    project.write("guard.sh", f"grep -qf {project.root}/deny.txt && exit 2\n")
    (project.root / "guard.sh").chmod(0o644)
    project.register("./guard.sh")
    project.write(CLAUDE, (project.root / CLAUDE).read_text().replace("{", '{"disableAllHooks": true, ', 1))
    notes = "\n".join(project.draft().notes)
    assert [word for word in ("chmod +x", "absolute path", "disableAllHooks") if word not in notes] == []
