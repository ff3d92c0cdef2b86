import pytest
from agents.loading.trees import Link

PROJECT = {
    "src/app.ts": "",
    "src/lib/moved.ts": "",
    "src/config.json.example": "",
    "scripts/build.sh": "",
    "packages/web/src/page.tsx": "",
    "packages/web/package.json": {"scripts": {"web:dev": "x"}},
    "package.json": {"scripts": {"build": "x"}},
    "Makefile": "test: lint\n\techo\n",
    "justfile": "check:\n  echo\n",
    "module/.git": "",
    ".tool/config": "",
    ".gitignore": "src/schema.ts\nsrc/made/*\n",
}
RULE = "- Never commit directly to the main branch."
STEP = "- Run the linter on each file."


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("The entry point is `src/main.ts`.", "path-missing", "src/main.ts"),
        ("Helpers live in `src/moved.ts:12`.", "path-missing", "perhaps to src/lib/moved.ts"),
        ("Do not guess. Hooks live in `src/hooks/`.", "path-missing", "src/hooks/"),
        ("Never skip [the guide](src/guide.md#top).", "path-missing", "src/guide.md"),
        ("Run `./scripts/release.sh --dry`.", "path-missing", "release.sh"),
        ("Read `docs/setup.md` first.", "path-missing", "docs/setup.md"),
        ("See src/guide.md for more.", "path-missing", "src/guide.md"),
        ("Read `CONTRIBUTING.md` first.", "path-missing", "CONTRIBUTING.md"),
        ("Never edit `src/main.ts` by hand.", "path-missing", "src/main.ts"),
        ("When you add a model, update `src/main.ts`.", "path-missing", "src/main.ts"),
        ("If you change the schema, run `npm run lint`.", "script-missing", "lint"),
        ("Run npm run lint, and do not skip it.", "script-missing", "lint"),
        ("Run `pnpm lint`.", "script-missing", "lint"),
        ("Run `npm test`.", "script-missing", "test"),
        ("Run `npm run lint`.", "script-missing", "lint"),
        ("Run `CI=1 pnpm --filter web test:unit`.", "script-missing", "test:unit"),
        ("Run `make test && make deploy`.", "script-missing", "make target called deploy"),
        ("Run `just ship`.", "script-missing", "recipe called ship"),
    ],
)
def test_what_is_named_and_not_there(findings, text, code, words):
    [found] = findings(PROJECT | {"AGENTS.md": f"# T\n\n{text}\n", "CLAUDE.md": Link("AGENTS.md")})
    assert (found.code, found.file, found.line, found.text) == (code, "AGENTS.md", 3, text)
    assert words in found.message
    assert "Claude Code and Codex" in found.message


def test_a_command_in_a_block_is_found_at_its_line(findings):
    [found] = findings(
        PROJECT | {"CLAUDE.md": "Run:\n\n```bash\nnpm run build\nnpm run lint  # style\n```\n"}
    )
    assert (found.code, found.line) == ("script-missing", 5)


@pytest.mark.parametrize(
    "text",
    [
        "See `src/app.ts`, `src/app.js`, `src/page.tsx` and `src/config.json`.",
        "See `src/schema.ts`, `src/made/`, `src/dist/a.js`, `module/src/a.c` and `.tool/state.json`.",
        "See `src/*.py`, `src/<name>.ts`, `src/foo.ts`, `src/MyThing.ts` and `src/fix-typo`.",
        "See `lodash/fp.js` and `https://a.test/src/b.ts`.",
        "Create `src/main.ts`.",
        "Read `docs/setup.md` if it exists. Never run `npm run lint`. Plans are called `plan.md`.",
        "Tests live in `tests/`. Use `./sibling.svelte` for imports.",
        "Run `bun test`, `pnpm deploy` and `yarn lint-staged`.",
        "See `lib/a.py`, `lib/b.py`, `docs/c.md` and `tests/d.py`.",
        "**`src/main.ts`**\uff1a",
        "Name it `src/YYYYMMDD-topic.sql`.",
        "Specs live in `src/specs/` only while work goes on.",
        "The data is bundled at build time under `src/data/`.",
        "Keep modules small, e.g. `src/main.ts`.",
        "There is no `src/main.ts`.",
        "Never use these:\n\n- `src/main.ts`",
        "## Examples\n\n- `src/main.ts`",
        "`src/main.ts` を作成する。",
        "<!-- `src/main.ts` -->",
        "Run `npm run build`, `yarn web:dev`, `pnpm tsc`, `bun run tsc`, `npm run lint --if-present`.",
        "Run `make test`, `make -C web all`, `just check` and `npm run <script>`.",
        "```bash\n# Or, if configured\nnpm run lint\n\ncd ../other\nnpm run dev\n```",
        "```yaml\nnpm run lint\n```",
    ],
)
def test_what_is_there_or_need_not_be(findings, text):
    assert findings(PROJECT | {"CLAUDE.md": text}) == []


@pytest.mark.parametrize("makefile", ["include more.mk\n", "%:\n\techo\n", "$(NAMES): a\n\techo\n"])
def test_a_makefile_that_computes_its_targets_is_not_judged(findings, makefile):
    assert findings({"Makefile": makefile, "CLAUDE.md": "Run `make deploy`."}) == []


def test_a_long_file_with_no_project_around_it_is_taken_for_a_template(findings):
    text = "".join(f"- Run `npm run lint{n}` and `make test` on `src/main{n}.ts`.\n" for n in range(4))
    assert findings({"CLAUDE.md": text}) == []


def test_a_list_of_commands_with_no_package_json_is_taken_for_a_template(findings):
    assert findings({"CLAUDE.md": "```bash\npnpm dev\n```\n"}) == []


def test_a_folder_or_a_manifest_that_is_gone_whole_is_noticed(findings):
    found = findings({"CLAUDE.md": "- Run `scripts/deploy.sh`.\n- Run `npm run lint`.\n"})
    assert [each.code for each in found] == ["path-missing", "script-missing"]


def test_an_override_is_said_to_hide_agents_md(findings):
    [found] = findings({"AGENTS.md": RULE, "AGENTS.override.md": STEP})
    assert (found.code, found.related.file) == ("agents-md-overridden", "AGENTS.override.md")


def test_a_shadowed_file_is_to_be_imported_by_the_one_beside_it(findings):
    [found] = findings({"AGENTS.md": RULE, "CLAUDE.md": STEP, "a/CLAUDE.md": "Other."}, cwd="a")
    assert (found.code, found.related.file) == ("agents-md-shadowed", "CLAUDE.md")


@pytest.mark.parametrize("text", ["See @README for more.", "@./notes", "@setup.py", "- @src/style"])
def test_an_import_need_not_be_markdown_to_be_broken(findings, text):
    assert [each.code for each in findings(PROJECT | {"CLAUDE.md": text})] == ["import-broken"]


@pytest.mark.parametrize(
    ("files", "place", "removable"),
    [
        ({"CLAUDE.md": f"{STEP}\n- Other.\n{STEP}\n"}, ("CLAUDE.md", 3), False),
        ({"CLAUDE.md": "- Use tabs.\n- Use tabs.\n"}, ("CLAUDE.md", 2), True),
        ({"CLAUDE.md": f"## Style\n{STEP}\n## Other\n{STEP}\n"}, ("CLAUDE.md", 4), False),
        ({"CLAUDE.md": f"## Git\n{RULE}\n## Safety\n{RULE.lower()}\n"}, ("CLAUDE.md", 4), False),
        ({"CLAUDE.md": f"{STEP}\n\n@a.md", "a.md": STEP}, ("a.md", 1), False),
        ({"CLAUDE.md": RULE, "a/CLAUDE.md": RULE}, ("a/CLAUDE.md", 1), False),
    ],
)
def test_a_repeat_names_the_first_copy(findings, files, place, removable):
    [found] = findings(files)
    assert (found.code, (found.file, found.line), found.removable) == ("rule-repeated", place, removable)
    assert found.related.file == "CLAUDE.md"


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"## Python\n{STEP}\n## Rust\n{STEP}\n## Go\n{STEP}\n"},
        {"CLAUDE.md": "## A\n- [ ] The name is lower case.\n## B\n- [ ] The name is lower case.\n"},
        {"CLAUDE.md": f"In tests:\n\n{RULE}\n\nIn docs:\n\n{RULE}\n"},
        {"CLAUDE.md": "- Tool: `spawn`\n- Kind: a\n- Tool: `spawn`\n- Kind: b\n"},
        {"CLAUDE.md": "1. Run all of the unit tests.\n2. Fix.\n3. Run all of the unit tests.\n"},
        {"CLAUDE.md": f"{RULE}\n\n<!--\n{RULE}\n-->\n"},
        {"CLAUDE.md": RULE, "GEMINI.md": RULE},
        {"a/CLAUDE.md": RULE, "b/CLAUDE.md": RULE},
    ],
)
def test_the_same_words_are_not_always_a_repeat(findings, files):
    assert findings(files) == []


def test_two_files_that_overlap_are_one_finding(findings):
    rules = "".join(f"- Never let module {number} import the database.\n" for number in range(9))
    [found] = findings({"CLAUDE.md": rules, ".claude/rules/r.md": rules})
    assert (found.code, found.file) == ("file-repeated", ".claude/rules/r.md")
    assert "8 more" in found.message
