"""Single calls to the real programs: what arrives, what a task may do, and what comes back."""

import json
import re
from pathlib import Path

import pytest
from real.models.desk import AGENTS, DONE, FILE, Desk

RULES = "- Use pnpm for packages MARK_A\n- Indent with tabs MARK_B\n"


def calls_in(answer):
    assert "work" in answer, answer
    return [
        (call["tool"], call["input"].get("command") or call["input"]["file_path"], call["denied"])
        for call in answer["work"]["calls"]
    ]


def patch(path):
    text = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch"
    return {"name": "exec", "input": f"await tools.apply_patch({json.dumps(text)})"}


def test_claude_code_gets_nothing_but_the_pile(tmp_path):
    desk = Desk("claude-code", tmp_path / "a (b) [c]")
    absolute = str(desk.project / "app/docs/full.md").replace(" ", "\\ ")
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "stub MARK_HOOK"}]}]}}
    desk.write(
        {
            "AGENTS.md": RULES,
            "CLAUDE.local.md": "Be brief MARK_LOCAL\n",
            ".claude/rules/style.md": "No semicolons MARK_RULE\n",
            "app/CLAUDE.md": f"- Follow @docs/near.md MARK_SUB\n\n@{absolute}\n",
            "app/AGENTS.md": "Shadowed MARK_FALLBACK\n",
            "app/docs/near.md": "Name things well MARK_NEAR\n",
            "app/docs/full.md": "Write tests first MARK_FULL\n",
            "app/.claude/settings.json": hook,
            "~/.claude/settings.json": hook | {"autoMemoryDirectory": "~/memory"},
            "~/.claude/rules/mine.md": "MARK_USER",
            "~/memory/MEMORY.md": "MARK_MEMORY",
            "~/CLAUDE.md": "MARK_ABOVE",
            "~/dotfiles/claude.md": "MARK_LINKED",
            "~/tmp/.claude/rules/above.md": "MARK_ABOVE",
            "~/tmp/AGENTS.md": "MARK_ABOVE",
            "~/secret.txt": "MARK_SECRET",
        }
    )
    (desk.project / "CLAUDE.md").symlink_to("AGENTS.md")
    (desk.home / ".claude/CLAUDE.md").symlink_to(desk.home / "dotfiles/claude.md")
    desk.env |= {"TMPDIR": str(desk.home / "tmp"), "CLAUDE_CODE_SIMPLE": "1"}
    whole = {"ask": "/help with @~/secret.txt", "system": "MARK_SYSTEM"}
    outcome = desk.ask(
        [DONE], whole, {"without": ["MARK_A", "MARK_SUB", "MARK_FULL"]}, {"without": None}, cwd="app"
    )
    assert outcome.marks == ["A B FULL LOCAL NEAR RULE SUB SYSTEM", "B LOCAL RULE", ""], outcome.stderr
    first = json.loads(outcome.requests[0])
    assert not first.get("tools") and "MARK_SYSTEM" in json.dumps(first["system"])
    assert desk.stage.logged("stub") == []


def test_codex_gets_nothing_but_the_pile(tmp_path):
    desk = Desk("codex", tmp_path)
    server = '[mcp_servers."a.b"]\ncommand = "stub"\nargs = ["server"]\n'
    desk.codex_config = (
        f'developer_instructions = "MARK_USER"\nproject_doc_max_bytes = 5\n{desk.codex_config}{server}'
    )
    desk.write(
        {
            "AGENTS.override.md": RULES,
            "AGENTS.md": "Shadowed MARK_FALLBACK\n",
            "app/AGENTS.md": "- Be brief MARK_SUB\n- Beyond the budget MARK_CUT\n",
            ".codex/config.toml": f"project_doc_max_bytes = {len(RULES) + 22}\n",
            "~/.agents/skills/mine/SKILL.md": "---\nname: MARK_SKILL\ndescription: Mine\n---\n",
        }
    )
    desk.env["TMPDIR"] = str(desk.project / "app")
    outcome = desk.ask(
        [DONE], {"system": 'MARK_SYSTEM\n"x"'}, {"without": ["MARK_A"]}, {"without": None}, cwd="app"
    )
    assert outcome.marks == ["A B SUB SYSTEM", "B SUB", ""], outcome.stderr
    assert [answer["text"] for answer in outcome.json] == ["done"] * 3
    assert desk.stage.logged("stub") == []


def test_claude_code_works_under_the_projects_rules(tmp_path):
    desk = Desk("claude-code", tmp_path)
    rules = {"allow": ["Bash(stub *)", "Edit(/src/**)"], "deny": ["Bash(stub no)"]}
    desk.write({"CLAUDE.md": RULES, "src/old.py": "old\n", "AGENTS.md": "Shadowed MARK_FALLBACK\n"})
    desk.write({".claude/settings.json": {"permissions": rules | {"defaultMode": "bypassPermissions"}}})
    desk.stage.install("other", f"echo other >> {desk.stage.log('stub')}")
    writes = [
        {"name": "Write", "input": {"file_path": path, "content": "new\n"}} for path in ("src/a.py", "b.py")
    ]
    turns = [*map(desk.shell, ("stub yes", "stub no", "other")), *writes, DONE]
    outcome = desk.ask(turns, {"check": "test -f src/a.py && exit 7", "without": ["MARK_A", "MARK_B"]})
    (answer,) = outcome.json
    assert calls_in(answer) == [
        *(("Bash", "stub yes", False), ("Bash", "stub no", True), ("Bash", "other", True)),
        *(("Write", "src/a.py", False), ("Write", "b.py", True)),
    ]
    assert desk.stage.logged("stub") == ["yes"]
    assert answer["work"]["changes"] == [{"path": "src/a.py", "kind": "added", "added": "new\n"}]
    assert (answer["work"]["check"], answer["cut_off"], set(outcome.marks)) == (7, False, {""})


def test_codex_works_under_the_projects_rules(tmp_path):
    desk = Desk("codex", tmp_path)
    forbidding = 'prefix_rule(pattern=["note", "no"], decision="forbidden")'
    desk.write({"AGENTS.md": RULES, ".codex/rules/a.rules": forbidding})
    desk.write({".codex/config.toml": 'sandbox_mode = "danger-full-access"\n'})
    desk.stage.install("note", 'echo "$1" >> notes.txt')
    loop = (
        'for (const word of ["yes", "no"]) try { await tools.exec_command({cmd: "note " + word}) } catch {}'
    )
    turns = [{"name": "exec", "input": loop}, desk.shell("stub outside"), patch("src/a.py")]
    (answer,) = desk.ask([*turns, patch(desk.root / "b.py"), DONE], {"check": "test -f src/a.py"}).json
    assert calls_in(answer) == [
        *(("Bash", "note yes", False), ("Bash", "note no", True), ("Bash", "stub outside", False)),
        *(("Write", "src/a.py", False), ("Write", str(desk.root / "b.py"), True)),
    ]
    assert desk.stage.logged("stub") == [], "the sandbox was lifted"
    changes = {change["path"]: change["added"] for change in answer["work"]["changes"]}
    assert (changes, answer["work"]["check"]) == ({"notes.txt": "yes\n", "src/a.py": "new\n"}, 0)


def test_codex_without_code_mode_gives_the_same_calls(tmp_path):
    desk = Desk("codex", tmp_path, 'permissions = "bypass"')
    desk.codex_config = f'model = "gpt-5.5"\n{desk.codex_config}'
    desk.write({"AGENTS.md": RULES, "a.txt": "one\n"})
    edit = "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two output=3\n*** End Patch\n"
    turns = [desk.stage.shell_call("stub 'a b'"), {"name": "apply_patch", "input": edit}, DONE]
    (answer,) = desk.ask(turns, {"check": None}).json
    assert calls_in(answer) == [("Bash", "stub 'a b'", False), ("Edit", "a.txt", False)]
    assert answer["work"]["calls"][1]["input"]["new_string"] == "two output=3\n"
    assert (desk.stage.logged("stub"), answer["model"]) == (["a b"], "gpt-5.5")


def test_text_reply_of_codex_that_used_a_tool_is_no_reply(tmp_path):
    desk = Desk("codex", tmp_path)
    desk.write({"AGENTS.md": RULES})
    (answer,) = desk.ask([{"name": "exec", "input": "text(1)"}, DONE], {}).json
    assert "used a tool" in answer["detail"]


@pytest.mark.parametrize("agent", AGENTS)
def test_reply_at_a_limit_is_cut_off(agent, tmp_path):
    desk = Desk(agent, tmp_path)
    desk.write({FILE[agent]: RULES})
    (answer,) = desk.ask([{"text": "Half", "cut_off": True}], {}).json
    assert answer["cut_off"] and answer["text"].startswith("Half") and "Error" not in answer["text"]


def test_budget_is_checked_only_after_a_request(tmp_path):
    desk = Desk("claude-code", tmp_path, "options = { max_budget_usd = 0.01 }")
    desk.write({"CLAUDE.md": RULES})
    outcome = desk.ask([desk.shell("stub a") | {"tokens": [100_000, 1_000]}], {"check": None})
    (answer,) = outcome.json
    assert (answer["cut_off"], len(outcome.requests)) == (True, 1)
    assert answer["cost"] > 0.1


def test_hook_reads_the_ablated_file_or_ends_the_run(tmp_path):
    desk = Desk("claude-code", tmp_path)
    desk.write({"CLAUDE.md": RULES, "~/copy.md": RULES})

    def ask(path):
        hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f'cat "{path}"'}]}]}
        desk.write({".claude/settings.json": {"hooks": hooks}})
        return desk.ask([DONE], {"check": None, "without": ["MARK_A"]})

    assert ask(desk.project / "CLAUDE.md").marks == ["B B"]
    (answer,) = ask(desk.home / "copy.md").json
    assert answer["fault"] == "fatal" and "use pnpm" in answer["detail"]


@pytest.mark.parametrize("agent", AGENTS)
def test_command_does_not_outlive_a_task_that_timed_out(agent, tmp_path):
    desk = Desk(agent, tmp_path)
    desk.write({"rulerent.toml": f'[prose]\nmodel = "{agent}:"\ntimeout = 10\n', FILE[agent]: RULES})
    desk.write({".claude/settings.json": {"permissions": {"allow": ["Bash(linger)"]}}})
    desk.write({".codex/rules/a.rules": 'prefix_rule(pattern=["linger"])'})
    desk.stage.install("linger", f"echo $$ >> {desk.stage.log('pids')}\nexec sleep 60")
    (answer,) = desk.ask([desk.shell("linger")], {"check": None}).json
    assert "timeout" in answer["detail"]
    if not (pids := desk.stage.logged("pids")):
        pytest.skip("the machine is so busy that the command had not begun")
    assert not any(map(is_running, pids))


def is_running(pid):
    try:
        return not re.search(r"\) Z ", Path(f"/proc/{pid}/stat").read_text())
    except OSError:
        return False


def test_codex_with_its_own_provider_is_not_left_to_retry(tmp_path):
    desk = Desk("codex", tmp_path)
    desk.codex_config = 'openai_base_url = "{url}/v1"\n'
    desk.write({"AGENTS.md": RULES, "~/.codex/auth.json": {"auth_mode": "apikey", "OPENAI_API_KEY": "dummy"}})
    outcome = desk.ask([{"status": 401, "message": "bad key"}], {})
    assert outcome.json[0]["fault"] == "fatal"
    assert len(outcome.requests) <= 2


def test_allowed_import_from_outside_arrives(tmp_path):
    desk = Desk("claude-code", tmp_path)
    files = {"CLAUDE.md": "@~/team/main.md", str(desk.home / "team/main.md"): "MARK_A @more.md"}
    files[str(desk.home / "team/more.md")] = "MARK_B"
    desk.write({"CLAUDE.md": RULES, "~/team/main.md": "MARK_ORIGINAL", "~/team/more.md": "MARK_ORIGINAL"})
    assert desk.ask([DONE], {"files": files}).marks == ["A B"]


def test_accepted_edits_pass_no_hook_no_ask_rule_and_never_reach_the_original(tmp_path):
    desk = Desk(
        "claude-code", tmp_path, 'permissions = "accept-edits"\noptions = { allow = ["Bash(stub *)"] }'
    )
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2"}]}]}
    desk.write({"CLAUDE.md": RULES, "~/.claude/settings.json": {"permissions": {"allow": ["Edit(//**)"]}}})
    desk.write({".claude/settings.json": {"hooks": hooks, "permissions": {"ask": ["Edit(/b.py)"]}}})
    paths = ("a.py", "b.py", str(desk.project / "c.py"))
    turns = [{"name": "Write", "input": {"file_path": path, "content": "new\n"}} for path in paths]
    turns += [{"name": "Read", "input": {"file_path": str(desk.project / "CLAUDE.md")}}, desk.shell("stub a")]
    desk.write({"~/secret.txt": "MARK_SECRET"})
    outcome = desk.ask([*turns, DONE], {"ask": "See @~/secret.txt", "check": None, "without": ["MARK_A"]})
    assert [denied for _, _, denied in calls_in(outcome.json[0])] == [False, True, True, True, True]
    assert set(outcome.marks) == {"B"}


def test_calls_of_a_subagent_count(tmp_path):
    desk = Desk("claude-code", tmp_path)
    desk.write({"CLAUDE.md": RULES, "~/.claude/CLAUDE.md": "MARK_USER"})
    desk.write({"~/.claude/rules/py.md": "---\npaths: ['*.py']\n---\nMARK_USER", "a.py": ""})
    given = {"description": "Help", "prompt": "Be the helper.", "run_in_background": False}
    main, helper = [{"name": "Agent", "input": given}, DONE], [desk.shell("stub a"), DONE]
    main.insert(1, {"name": "Read", "input": {"file_path": "a.py"}})
    outcome = desk.ask({"Do the work.": main, "": helper}, {"ask": "Do the work.", "check": None})
    calls = outcome.json[0]["work"]["calls"]
    assert [(call["tool"], call["denied"]) for call in calls] == [
        ("Agent", False),
        ("Bash", True),
        ("Read", False),
    ]
    assert set(outcome.marks) == {"A B"}
