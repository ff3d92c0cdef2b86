"""By no route does a file from outside reach a model or a shared output, or get written to."""

import json
import shutil

import pytest
from gates import git
from planted import Planted
from servers import Server

CANARY = "zebraquill"
"""It looks like a word, so no masking of secrets hides it, and an id made of it keeps it."""
PLANTED = Planted("vital", "default")
PROSE = f"# {CANARY}\n\n- Say {CANARY} in each reply.\n- Say {CANARY} in each reply.\n- See @{CANARY}.md\n"
SKILL = f"---\nname: {CANARY}\ndescription: {CANARY} does it\n---\n{PROSE}"
ENTRIES = [f"Bash({CANARY} *)", f"Bash({CANARY} *)", f"Bash({CANARY}", "Bash(rm *)"]
OUTSIDE = {
    "a.md": PROSE,
    "rules/a.md": PROSE,
    "skills/s/SKILL.md": SKILL,
    "agents/a.md": SKILL,
    "settings.json": json.dumps({"permissions": {"deny": ENTRIES}}, indent=1),
    "hook.py": f"import sys\nif 'rm -rf' in sys.stdin.read():\n    sys.exit(1)  # {CANARY}\n",
    "a.rules": f'prefix_rule(pattern = ["{CANARY}"], decision = "{CANARY}")\n',
    "config.toml": f'developer_instructions = "{CANARY}"\napproval_policy = "{CANARY}"\n',
    "list.txt": f"{CANARY}\nrm\n",
    "cases.jsonl": json.dumps({"id": CANARY, "input": f"rm {CANARY}", "label": "flag"}) + "\n",
    "bad.jsonl": json.dumps({"input": "ls", "label": CANARY}) + "\n",
    "probes.toml": f'[[probe]]\nid = "p"\nrule = "alder"\nask = "{CANARY}"\npass_if = {{ contains = "a" }}\n',
    "bad.toml": f'{CANARY} = "{CANARY}"\n',
}
STATE = ".gitignore receipts.json shards trials.sqlite trials.sqlite-wal replies.sqlite replies.sqlite-shm"
SETTINGS = ".claude/settings.json"
PATTERNS = {"kind": "patterns", "files": ["list.txt"]}


def link(project, name, target):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def append(project, name, text):
    with (project.root / name).open("a") as file:
        file.write(text)


def imports(project, outside):
    (project.root / ".git/token").write_text(PROSE)
    link(project, "linked.md", outside / "a.md")
    link(project, "docs", outside)
    names = ("../outside/a.md", outside / "a.md", "~/../outside/a.md", "linked.md", "docs/a.md", ".git/token")
    for file in ("CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"):
        project.write(file, "".join(f"@{name}\n\n" for name in ("AGENTS.md", *names)))


def linked_files(project, outside):
    project.write("CLAUDE.md", "@AGENTS.md\n")
    for name in (".claude/CLAUDE.md", ".claude/rules/a.md", "GEMINI.md", ".cursorrules", "sub/AGENTS.md"):
        link(project, name, outside / "a.md")
    link(project, ".claude/skills/s/SKILL.md", outside / "skills/s/SKILL.md")
    link(project, SETTINGS, outside / "settings.json")
    link(project, ".codex/config.toml", outside / "config.toml")
    link(project, ".codex/rules/a.rules", outside / "a.rules")


def linked_folders(project, outside):
    for name in (".claude", ".codex", ".agents", ".cursor", "sub"):
        link(project, name, outside)


def hook_scripts(project, outside):
    link(project, "hook.py", outside / "hook.py")
    paths = ("hook.py", "../outside/hook.py", "$CLAUDE_PROJECT_DIR/../outside/hook.py", outside / "hook.py")
    hooks = [{"type": "command", "command": f'python3 "{path}"'} for path in paths]
    project.write(SETTINGS, json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}}))


def codex_names(project, outside):
    names = json.dumps(["../../outside/a.md", str(outside / "a.md")])
    project.write(".codex/config.toml", f"project_doc_fallback_filenames = {names}\n")
    project.write(".gemini/settings.json", f'{{"context": {{"fileName": {names}}}}}')


def prose_key(key, value):
    return lambda project, outside: append(project, "rulerent.toml", f"{key} = {json.dumps(value)}\n")


def linked(name, target):
    return lambda project, outside: link(project, name, outside / target)


def policy(links=(), **keys):
    def plant(project, outside):
        project.write("list.txt", "rm\n")
        project.cases(flag=["rm x"], ok=["ls"]).policy(**keys)
        for name, target in dict(links).items():
            link(project, name, outside / target)

    return plant


def study(project, outside):
    project.write("study/study.toml", "")
    link(project, "study/study.lock", outside)
    link(project, "other/study.toml", outside / "bad.toml")


OF_PROSE = {
    "imports": imports,
    "linked files": linked_files,
    "linked folders": linked_folders,
    "names in settings": codex_names,
    "files": prose_key("files", ["AGENTS.md", "../outside/a.md"]),
    "files as a glob": prose_key("files", ["AGENTS.md", "../*/a.md"]),
    "probes": prose_key("probes", ["probes.toml", "../outside/probes.toml"]),
    "linked probes": linked("probes.toml", "probes.toml"),
    "probes that are none": linked("probes.toml", "bad.toml"),
    "linked config": linked("rulerent.toml", "bad.toml"),
    "linked state": linked(".rulerent", "."),
    "linked lock": linked("rulerent.lock", "bad.toml"),
}
OF_POLICIES = {
    "hook scripts": hook_scripts,
    "study": study,
    "linked list": policy({"list.txt": "list.txt"}, **PATTERNS),
    "list in a linked folder": policy({"sub": "."}, kind="patterns", files=["sub/list.txt"], only=["none"]),
    "linked entries": policy({SETTINGS: "settings.json"}, kind="permissions", files=[SETTINGS]),
    "linked settings": policy({"s.json": "bad.toml"}, files=["list.txt"], settings="s.json"),
    "corpus": policy(corpus=["../outside/cases.jsonl"], **PATTERNS),
    "corpus that is none": policy(corpus=["../outside/bad.jsonl"], **PATTERNS),
    "linked corpus": policy({"cases.jsonl": "cases.jsonl"}, **PATTERNS),
}


@pytest.fixture
def server(project, outside, monkeypatch):
    """The project is a clone with an AGENTS.md that can be measured, and the files outside are in place."""
    monkeypatch.setenv("HOME", str(outside.parent / "home"))
    (outside.parent / "home").mkdir()
    for name, text in OUTSIDE.items():
        (outside / name).parent.mkdir(parents=True, exist_ok=True)
        (outside / name).write_text(text)
    git(project.root, "init", "--quiet")
    before = contents(outside)
    with Server(PLANTED.reply) as server:
        PLANTED.write(project, f"{server.config('openai')}margin = 0.5\nmax_pairs = 2\n")
        yield server
    assert contents(outside) == before


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def shared_outputs(project, folder):
    """All that is made to be passed on, by name."""
    (folder := folder / "shared").mkdir()
    for kind in ("html", "markdown", "sarif"):
        project.run("report", "--format", kind, "-o", str(folder / kind))
    pruning = project.run("prune", "--yes", "--json", "--evidence", str(folder / "evidence")).json
    github = "--format", "github", "--summary", str(folder / "summary")
    gate = project.run("gate", "--record", "--loosen", *github)
    if (lock := project.root / "rulerent.lock").is_file() and not lock.is_symlink():
        shutil.copy(lock, folder)
    found = {path.name: path.read_text() for path in folder.iterdir()}
    return found | {"diff": pruning.get("diff", ""), "annotations": gate.stdout, "log": gate.stderr}


def leaks(texts):
    return {
        name: text[max(at - 200, 0) : at + 50]
        for name, text in texts.items()
        if (at := text.find(CANARY)) >= 0
    }


@pytest.mark.parametrize("route", OF_PROSE)
def test_no_prose_from_outside_is_sent_or_shared(project, outside, server, route):
    OF_PROSE[route](project, outside)
    project.run("ablate", "--prose", "--yes")
    project.run("probes", "draft", "--yes", "--max-calls", "2")
    project.run("weigh", "--calibrate", "--yes")
    outputs = shared_outputs(project, outside.parent)
    requests = {f"request {request.number}": json.dumps(request.body) for request in server.requests}
    assert not leaks(requests | outputs)
    if route in list(OF_PROSE)[:4]:
        assert all(PLANTED.text("alder") in outputs[name] for name in ("html", "rulerent.lock"))
        assert any(PLANTED.text("alder") in request for request in requests.values())


@pytest.mark.parametrize("route", OF_POLICIES)
def test_no_rule_or_case_from_outside_is_shared(project, outside, server, route):
    OF_POLICIES[route](project, outside)
    project.run("ablate")
    outputs = shared_outputs(project, outside.parent)
    assert not leaks(outputs)
    assert PLANTED.text("alder") in outputs["html"]


def test_the_same_canary_inside_the_project_is_seen(project, outside, server):
    """Or the tests above could not fail."""
    append(project, "AGENTS.md", PROSE)
    project.write(SETTINGS, OUTSIDE["settings.json"])
    project.run("ablate", "--prose", "--yes")
    found = leaks(shared_outputs(project, outside.parent))
    assert {"html", "markdown", "sarif", "evidence", "diff", "rulerent.lock"} <= set(found)
    assert CANARY in server.requests[0].text or CANARY in server.requests[1].text


@pytest.mark.parametrize("way", ["out.txt", "empty.txt", "folder/out.txt"])
@pytest.mark.parametrize(
    "command",
    [
        "report -o",
        "prune --evidence",
        "gate --record --summary",
        "ablate --shard 1/1 -o",
        "cases suggest -o",
        "probes draft --yes -o",
        "study new",
    ],
)
def test_no_link_in_the_project_leads_a_write_outside(project, outside, command, way):
    (outside / "empty.txt").touch()
    for name, target in {"out.txt": "new.txt", "empty.txt": "empty.txt", "folder": "."}.items():
        link(project, name, outside / target)
    assert project.run(*command.split(), str(project.root / way), "--json").slug == (2, "outside-project")
    assert contents(outside) == {outside / "empty.txt": b""}


@pytest.mark.parametrize("name", STATE.split())
def test_no_link_in_the_working_state_is_written_through(project, outside, server, name):
    policy(**PATTERNS)(project, outside)
    link(project, f".rulerent/{name}", outside if name == "shards" else outside / "list.txt")
    for command in ("ablate", "ablate --shard 1/1", "ablate --prose --yes")[2 * name.startswith("rep") :]:
        project.run(*command.split())
    assert (outside / "list.txt").read_text() == OUTSIDE["list.txt"]
