import pytest
from agents.loading.trees import Link

RULE, SKILL, SUBAGENT = ".claude/rules/r.md", ".claude/skills/s/SKILL.md", ".claude/agents/a.md"
OF_CODEX, HEADED = ".agents/skills/s/SKILL.md", "---\nname: s\ndescription: Deploys\n---\nÉté.\n"
MEMORY = "{home}/.claude/projects/{project_slug}/memory/MEMORY.md"
CHAIN = {"CLAUDE.md": "@1.md"} | {f"{n}.md": f"x\n\n@{n + 1}.md" for n in range(1, 6)}
SKILLS = {f".claude/skills/s{n:02}/SKILL.md": f"---\ndescription: {'x' * 1000}\n---\n" for n in range(30)}

FAULTS = [
    ({"CLAUDE.md": "a", "AGENTS.md": "b"}, "warning agents-md-shadowed AGENTS.md:1", "only Codex"),
    (
        {"CLAUDE.md": "a", "x/AGENTS.md": "b", "y/AGENTS.md": "b"},
        "note agents-md-shadowed x/AGENTS.md:1",
        "1 other",
    ),
    ({"AGENTS.override.md": "\n", "AGENTS.md": "b"}, "error empty-override AGENTS.override.md:1", "Codex"),
    ({".cursor/rules/a.md": "a"}, "warning file-misnamed .cursor/rules/a.md:1", "Cursor"),
    ({"agents.md": "a"}, "warning file-misnamed agents.md:1", "Claude Code and Codex"),
    ({"Claude.md": "a"}, "warning file-misnamed Claude.md:1", "CLAUDE.md"),
    ({".claude/skills/s.md": "a"}, "warning file-misnamed .claude/skills/s.md:1", "SKILL.md"),
    ({"CLAUDE.md": b"x" * 5_000_000}, "error file-too-large CLAUDE.md:1", "4 MiB"),
    ({"AGENTS.md": Link("gone.md")}, "error file-unreadable AGENTS.md:1", "Claude Code and Codex"),
    ({"CLAUDE.md": "Use pnpm.".encode("utf-16")}, "error file-not-utf8 CLAUDE.md:1", "garbled"),
    ({"AGENTS.md": "Use pnpm.\nÉté.".encode("latin-1")}, "warning file-not-utf8 AGENTS.md:2", "and Codex"),
    ({SKILL: HEADED.encode("utf-16")}, f"error file-not-utf8 {SKILL}:1", "garbled"),
    ({SUBAGENT: HEADED.encode("utf-16")}, f"error file-not-utf8 {SUBAGENT}:1", "not offered"),
    ({OF_CODEX: HEADED.encode("latin-1")}, f"error front-matter-invalid {OF_CODEX}:1", "as UTF-8"),
    ({OF_CODEX: HEADED.encode("utf-16")}, f"error front-matter-invalid {OF_CODEX}:1", "as UTF-8"),
    ({OF_CODEX: HEADED.replace("\n", "\r").encode()}, f"error front-matter-invalid {OF_CODEX}:1", "LF"),
    ({"AGENTS.md": ("x" * 99 + "\n") * 400}, "error text-cut-off AGENTS.md:328", "72 lines"),
    (
        {SKILL: f"---\nname: s\ndescription: >\n  a\n  {'x' * 1600}\n---\n"},
        f"error description-cut-off {SKILL}:5",
        "1,536",
    ),
    (SKILLS, "warning skill-list-full .claude/skills/s23/SKILL.md:1", "about 7"),
    ({SKILL: "a", ".claude/commands/s.md": "b"}, "warning name-taken .claude/commands/s.md:1", SKILL),
    (CHAIN, "error import-too-deep 4.md:3", "5.md"),
    ({"CLAUDE.md": "a\n\nSee @docs/gone.md."}, "error import-broken CLAUDE.md:3", "docs/gone.md"),
    (
        {".claude/CLAUDE.md": "@a.md", "a.md": "a"},
        "error import-broken .claude/CLAUDE.md:1",
        "write @../a.md",
    ),
    ({"CLAUDE.md": "See @a.json.", "a.json": "1"}, "warning import-broken CLAUDE.md:1", "a space"),
    ({"CLAUDE.md": "@a.mdc", "a.mdc": "a"}, "warning import-wrong-type CLAUDE.md:1", ".mdc"),
    ({"CLAUDE.md": "@../a.md", "../a.md": "a"}, "note import-outside CLAUDE.md:1", "approved"),
    ({"AGENTS.md": "a\n\n@b.md", "b.md": "b"}, "warning import-not-followed AGENTS.md:3", "Codex"),
    ({RULE: "---\nx: y\nglobs: src/**\n---\na"}, f"warning rule-always-loads {RULE}:3", "paths"),
    ({RULE: "---\npaths:\n  - **/*.py\n---\na"}, f"warning rule-always-loads {RULE}:2", "YAML"),
    ({SKILL: "---\ndescription: a\n  b: c\n---\nd"}, f"warning front-matter-invalid {SKILL}:2", "first line"),
    ({SUBAGENT: "---\ndescription: a\n---\nb"}, f"error front-matter-invalid {SUBAGENT}:1", "a name"),
    ({"CLAUDE.md": "---\nUse pnpm.\n---\na"}, "warning front-matter-invalid CLAUDE.md:1", "strips"),
    (
        {"AGENTS.md": "a", "{home}/.codex/config.toml": 'projects."{project}".trust_level = "untrusted"'},
        "note project-untrusted AGENTS.md:1",
        "Codex",
    ),
]

SOUND = [
    {"AGENTS.md": "Never write \ufffd.", OF_CODEX: f"{HEADED}\ufffd"},
    {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "b"},
    {"CLAUDE.md": Link("AGENTS.md"), "AGENTS.md": "b"},
    {"CLAUDE.md": "Read AGENTS.md first.", "AGENTS.md": "b"},
    {"CLAUDE.md": "a\nb\n", "AGENTS.md": "a\nb\n"},
    {"CLAUDE.md": "a", "AGENTS.md": "See CLAUDE.md."},
    {"AGENTS.override.md": "Read AGENTS.md too.", "AGENTS.md": "b"},
    {"AGENTS.md": "See @b.md for more.", "b.md": "b"},
    {"AGENTS.md": "x" * 32_768 + "\n\n"},
    {"CLAUDE.md": "Ask @alice or bob@example.org. Use @types/node, @vue/runtime.js and @pytest.mark.slow."},
    {"CLAUDE.md": "Extend @tsconfig/node20/tsconfig.json and import from @/lib/utils.ts there."},
    {"CLAUDE.md": "@~/.claude/mine.md\n@CLAUDE.local.md\n@notes.md", ".gitignore": "notes.md"},
    {"CLAUDE.md": "Write @path/to/file.md to import.\n\n- Run `tool @args.txt --now`"},
    {"CLAUDE.md": "a", "templates/app/CLAUDE.md": "@gone.md", "docs/agents.md": "a"},
    {".cursor/rules/README.md": "a", ".claude/skills/README.md": "a", ".claude/agents/notes.md": "a"},
    {"AGENTS.md": "Read .cursor/rules/style.md first.", ".cursor/rules/style.md": "a"},
    {RULE: "---\nglobs: src/**\npaths: src/**\n---\na"},
    {RULE: "---\nglobs: '**/*'\n---\na"},
]


@pytest.mark.parametrize(("files", "expected", "words"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_a_fault_is_found_once_at_its_line(findings, files, expected, words):
    [found] = findings(files)
    assert f"{found.severity} {found.code} {found.file}:{found.line}" == expected
    assert words in found.message


@pytest.mark.parametrize("files", SOUND, ids=range(len(SOUND)))
def test_no_false_alarm(findings, files):
    assert findings(files) == []


def test_memory_is_cut_at_its_line(findings):
    [found] = findings({"CLAUDE.md": "a", MEMORY: "x\n" * 250})
    assert (found.code, found.line) == ("text-cut-off", 201)


def test_a_file_past_the_budget_is_reported_with_the_one_that_is_cut(findings):
    found = findings({"AGENTS.md": "x" * 40_000, "a/AGENTS.md": "a"}, cwd="a")
    assert [(each.code, each.file) for each in found] == [
        ("text-cut-off", "AGENTS.md"),
        ("text-cut-off", "a/AGENTS.md"),
    ]
