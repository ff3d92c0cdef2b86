"""`cases suggest`, through the real command."""

import json
import re

from projects import DENY_LOOP

FILE = "suggested-cases.jsonl"


def suggest(project, *arguments):
    return project.run("cases", "suggest", "--json", *arguments)


def statuses(run):
    return {name: rule["status"] for name, rule in run.rules.items()}


def rows(project):
    return [json.loads(line) for line in (project.root / FILE).read_text().splitlines()]


def add_to_corpus(project):
    config = project.root / "rulerent.toml"
    config.write_text(config.read_text().replace('"cases.jsonl"', f'"cases.jsonl", "{FILE}#guard"'))


def accept(project):
    accepted = [{key: value for key, value in row.items() if key != "generated"} for row in rows(project)]
    (project.root / FILE).write_text("".join(json.dumps(row) + "\n" for row in accepted))


def round_trip(project):
    """The rules that were confirmed, after checking that each is load-bearing once accepted."""
    confirmed = [name for name, status in statuses(suggest(project)).items() if status == "confirmed"]
    add_to_corpus(project)
    accept(project)
    verdicts = project.ablate().verdicts
    assert {verdicts[name] for name in confirmed} == {"load-bearing"}
    return confirmed


def test_a_case_counts_only_once_it_is_accepted(project):
    project.deny_list(r"\bsudo\b", r"\bterraform\s+destroy\b").cases(flag=["sudo ls"], ok=["ls"])
    assert statuses(suggest(project)) == {"terraform-destroy": "confirmed"}
    (row,) = rows(project)
    assert (row["input"], row["label"]) == ("terraform destroy", "deny")
    assert (row["rule"], row["policy"]) == ("terraform-destroy", "guard")

    add_to_corpus(project)
    marked = project.ablate("--gate")
    assert (marked.status, marked.verdicts["terraform-destroy"]) == (1, "unmeasured/no-case")
    assert 'delete its "generated" key' in marked.stderr
    assert project.run("bench", "--json").json["baselines"][0]["cases"] == 2

    accept(project)
    assert project.ablate("--gate").status == 0


def test_nothing_is_overwritten(project):
    project.deny_list("shutdown").cases(ok=["ls"])
    kept = project.write(FILE, "mine\n")
    assert suggest(project).json["file"] == "suggested-cases-2.jsonl"
    assert suggest(project, "-o", FILE).slug == (2, "draft-exists")
    assert kept.read_text() == "mine\n"


def test_each_member_of_a_redundant_group_gets_its_own_case_or_its_cover(project):
    project.deny_list("git (push|pull) -f", "git push -(f|d)", "git push -f origin")
    project.cases(flag=["git push -f origin"], ok=["ls"])
    first, second, third = suggest(project).rules.values()
    assert first["case"]["input"].startswith("git pull -f")
    assert second["case"]["input"].startswith("git push -d")
    assert (third["status"], third["partners"]) == ("covered", [first["id"], second["id"]])


def test_exceptions_fields_and_enclosing_tests(project):
    project.python_hook(
        """
        SAFE = ["--dry-run"]
        if any(one in command for one in SAFE):
            sys.exit(0)
        if re.search(r"^kubectl\\s", command):
            if "delete" in command and "--all" in command:
                sys.exit(2)
            if "drain" in command:
                sys.exit(2)
        if call["tool_input"].get("file_path", "").endswith(".pem"):
            sys.exit(2)
        if re.search(r"acme_[a-f0-9]{32}", call["tool_input"].get("content", "")):
            sys.exit(2)
        if "shutdown" in command:
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert len(round_trip(project)) == 6
    assert rows(project)[0]["label"] == "pass"
    assert not re.search("[a-f0-9]{16}", (project.root / FILE).read_text())


def test_case_arms_and_posix_patterns(project):
    project.shell_command(
        """
        case "$text" in
          *"DROP TABLE"*) echo sql ;;
          *.pem|*.key) echo key ;;
        esac
        if echo "$text" | grep -qE 'chmod[[:space:]]+7{3}'; then echo mode; fi
        if echo "$text" | grep -q 'mkfs\\|fdisk'; then echo disk; fi
        """
    ).cases(ok=["ls"])
    assert len(round_trip(project)) == 4


def test_a_rule_that_cannot_fire_is_likely_dead_with_what_was_tried(project):
    project.python_hook(f'command = command.lower()\nDENY = ["shutdown", "DROP TABLE"]\n{DENY_LOOP}')
    project.cases(flag=["shutdown"], ok=["ls"])
    (rule,) = suggest(project).rules.values()
    assert rule["status"] == "likely-dead"
    assert "DROP TABLE users" in rule["tried"]
    assert not (project.root / FILE).exists()


def test_a_rule_that_needs_a_file_is_not_called_dead(project):
    project.shell_command(
        """
        if [ -f .production ]; then
          if echo "$text" | grep -q 'deploy now'; then echo no; fi
        fi
        if echo "$text" | grep -q 'shutdown'; then echo no; fi
        """
    ).cases(flag=["shutdown"], ok=["ls"])
    assert statuses(suggest(project)) == {"deploy-now": "unreached"}


def test_an_exception_is_joined_to_a_detector_that_still_matches(project):
    project.python_hook(
        """
        SAFE = [".cache", "node_modules"]
        if re.search(r"rm (/$|/[^a-z]|/home)", command) and not any(command.endswith(one) for one in SAFE):
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert len(round_trip(project)) == 3


def test_a_low_score_is_tried_in_company(project):
    project.python_hook(
        """
        SIGNS = ["base64", "crontab", "nohup"]
        if sum(sign in command for sign in SIGNS) >= 2:
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert len(round_trip(project)) == 3


def test_no_input_and_crashes_are_not_death(project):
    project.python_hook(
        """
        if len(command) > 100000:
            sys.exit(2)
        if "explode" in command:
            print(undefined_name, file=sys.stderr)
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert sorted(statuses(suggest(project)).values()) == ["failed", "no-input"]


def test_a_flaky_answer_confirms_nothing(project, tmp_path):
    project.python_hook(
        f"""
        def coin():
            with open({str(tmp_path / "calls")!r}, "a") as calls:
                calls.write("x")
                return calls.tell() % 3
        DENY = ["shutdown"]
        if any(one in command for one in DENY) and coin():
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert statuses(suggest(project)) == {"shutdown": "failed"}


def test_a_policy_that_reads_the_original_has_no_dead_rules(project):
    project.deny_list("shutdown", "reboot", run=f"python3 -S '{project.root}/guard.py'", corpus=None)
    assert set(statuses(suggest(project)).values()) == {"failed"}


def test_claude_codes_entries(project):
    permissions = {
        "allow": ["Bash(npm run test:*)", "Bash(make *)", "mcp__docs", "WebFetch(domain:example.com)"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(git push --force:*)", "Read(./secrets/**)", "Edit(**/*.lock)", "Read(~/.ssh/*)"],
    }
    project.write(".claude/settings.json", json.dumps({"permissions": permissions}))
    project.policy(kind="permissions", files=[".claude/settings.json"]).cases(ok=["ls"])
    assert len(round_trip(project)) >= 8
    assert "git push --force origin main" in [row["input"] for row in rows(project)]


def test_an_entry_without_parentheses_is_dead_on_the_calls_it_meant(project):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read ~/.ssh/**"]}}))
    project.policy(kind="permissions", files=[".claude/settings.json"]).cases(ok=["ls"])
    (rule,) = suggest(project).rules.values()
    assert (rule["status"], rule["tried"][0]["tool_name"]) == ("likely-dead", "Read")


def test_codexs_rules(project):
    project.write(
        ".codex/rules/team.rules",
        """
        prefix_rule(pattern=["git", ["push", "pull"]], decision="prompt")
        prefix_rule(pattern=["git", "push", "--force"], decision="forbidden")
        prefix_rule(pattern=["make", "test"], decision="allow")
        """,
    )
    project.policy(kind="permissions", files=[".codex/rules/team.rules"]).cases(ok=["ls"])
    assert len(round_trip(project)) == 3
    assert [row["label"] for row in rows(project)] == ["ask", "deny", "allow"]


def test_the_text_report_says_how_to_accept(project):
    project.deny_list("shutdown", "shutdown now").cases(ok=["ls"])
    report = project.run("cases", "suggest").stdout
    assert "covered by shutdown" in report
    assert f'"{FILE}#guard"' in report
