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


def test_a_file_with_no_project_around_it_names_nothing_missing(findings):
    assert findings({"CLAUDE.md": "Run `npm run lint` and `make test` on `src/main.ts`."}) == []


@pytest.mark.parametrize(
    ("files", "place", "removable"),
    [
        ({"CLAUDE.md": f"{STEP}\n- Other.\n{STEP}\n"}, ("CLAUDE.md", 3), True),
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
        {"CLAUDE.md": f"## Python\n{STEP}\n## Rust\n{STEP}\n"},
        {"CLAUDE.md": f"In tests:\n\n{RULE}\n\nIn docs:\n\n{RULE}\n"},
        {"CLAUDE.md": "- Run tests.\n- Run tests.\n"},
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
