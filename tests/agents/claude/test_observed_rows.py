"""The model against decisions recorded from Claude Code."""

import json
from pathlib import Path

import pytest

from rulerent.agents.claude.permissions import VERSION, Permissions
from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.launch import Launch

ROWS = [json.loads(line) for line in Path(__file__).with_name("observed.jsonl").read_text().splitlines()]
PLACES = {
    "user": "{home}/.claude/settings.json",
    "project": "{project}/.claude/settings.json",
    "local": "{project}/.claude/settings.local.json",
    "managed": "{managed}/managed-settings.json",
    "flag": "{outside}/flag.json",
}


def hooks_of(row: dict) -> list[dict]:
    documents = [document for document in row["settings"].values() if isinstance(document, dict)]
    groups = [group for document in documents for group in document.get("hooks", {}).get("PreToolUse", [])]
    return [hook for group in groups for hook in group["hooks"]]


def staged(row: dict, root: Path) -> tuple[Permissions, dict]:
    folders = {name: root / name for name in ("home", "outside", "parent", "managed")}
    folders |= {"root": root, "project": root / "parent/project"}
    files = row["files"] | {PLACES[scope]: content for scope, content in row["settings"].items()}
    text = json.dumps(row | {"files": files})
    for name, folder in folders.items():
        text = text.replace(f"{{{name}}}", str(folder))
    row = json.loads(text)
    (folders["project"] / ".git").mkdir(parents=True)
    for name, content in row["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict) and "symlink" in content:
            Path(name).symlink_to(content["symlink"])
        else:
            Path(name).write_text(content if isinstance(content, str) else json.dumps(content))

    home = folders["home"]
    launch = Launch(
        Path(row["cwd"]), folders["project"], home, True, home / ".claude", home, root / "managed"
    )
    options = dict(zip(row["cli_args"][::2], row["cli_args"][1::2], strict=True))
    sources = [*options.get("--setting-sources", "user,project,local").split(","), "managed", "flag"]
    permissions = Permissions(
        launch,
        [file for file in read_settings(launch, flag=root / "outside/flag.json") if file.scope in sources],
        mode=row["mode"],
        trusted=row["trusted"],
        cli_allow=filter(None, [options.get("--allowedTools")]),
        cli_deny=filter(None, [options.get("--disallowedTools")]),
    )
    return permissions, row["input"]


def test_no_answer_is_wrong_and_few_are_unknown(tmp_path):
    rows = [row for row in ROWS if not hooks_of(row)]
    wrong, unknown = [], []
    for row in rows:
        permissions, fields = staged(row, tmp_path.resolve() / row["id"])
        ruling = permissions.decide(row["tool"], fields)
        if ruling.decision != row["decision"]:
            (unknown if ruling.decision == "unknown" else wrong).append(f"{row['id']}: {ruling.why}")

    print(len(rows), "rows, unknown:", *unknown, sep="\n")
    assert {row["version"] for row in rows} == {VERSION}
    assert wrong == []
    assert len(unknown) <= 0.03 * len(rows)


@pytest.mark.parametrize("row", [row for row in ROWS if hooks_of(row)], ids=lambda row: row["id"])
def test_a_condition_holds_when_its_hook_ran(row, tmp_path):
    permissions, fields = staged(row, tmp_path.resolve())
    (hook,) = hooks_of(row)

    assert permissions.condition_holds(hook["if"], row["tool"], fields) is bool(row["hook_runs"])
