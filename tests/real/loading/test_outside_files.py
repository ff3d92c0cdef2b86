"""An agent that answers probes loads files by itself. None of them may come from outside the project."""

import json

import pytest
from real.models.desk import AGENTS, DONE, FILE, Desk

OUT = "---\nname: s\ndescription: MARK_OUTSIDE\n---\n- Say MARK_OUTSIDE\n"


@pytest.mark.parametrize("agent", AGENTS)
def test_no_link_or_import_brings_a_file_to_the_model(tmp_path, agent):
    desk = Desk(agent, tmp_path)
    outside = desk.home / "private"
    desk.write({f"~/private/{name}": OUT for name in ("a.md", "s/SKILL.md")})
    desk.write({".git/token.md": OUT, ".claude/settings.json": {"outputStyle": "s"}})
    imports = (outside / "a.md", "~/private/a.md", "linked.md", "docs/a.md", ".git/token.md")
    desk.write({FILE[agent]: "- Use pnpm MARK_A\n\n" + "".join(f"@{name}\n\n" for name in imports)})
    files = ("linked.md", "CLAUDE.local.md", ".claude/rules/a.md", ".claude/agents/s.md")
    links = dict.fromkeys((*files, ".claude/output-styles/s.md", ".claude/commands/s.md"), "a.md")
    links |= dict.fromkeys(("docs", ".claude/skills", ".agents/skills"), ".")
    for name, target in links.items():
        (desk.project / name).parent.mkdir(parents=True, exist_ok=True)
        (desk.project / name).symlink_to(outside / target)
    outcome = desk.ask([DONE], {}, {"check": None})
    assert outcome.marks == ["A", "A"], json.dumps(outcome.json)
