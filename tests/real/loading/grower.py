"""Random trees of instruction files. Every piece of text holds a marker of its own."""

import os
import random
from itertools import count

from agents.loading.trees import FIFO, Link, Tree

FOLDERS = ("{parent}", "{project}", "{project}/a", "{project}/a/b", "{project}/c")
DOCUMENTS = (
    *(f"{{project}}/docs/d{number}.md" for number in range(6)),
    *("{project}/a/e.md", "{project}/a/b/f.txt", "{project}/g.mdc", "{project}/NOTES", "{project}/AGENTS.md"),
    *("{parent}/h.md", "{home}/i.md"),
)
BLOCKS = (
    *("{m}", "# {m}", "- {m}\n- {m}", "{m} é語 {m}", "<rules>\n{m}\n</rules>", "> {m}", "---", "  {m}  "),
    *(
        "<!-- {m} -->",
        "<!--\n{m}\n\n{m}\n-->",
        "<!-- {m} --> {m}",
        "{m} <!-- {m} -->",
        "- {m}\n  <!-- {m} -->",
    ),
    *("```\n<!-- {m} -->\n```", "    <!-- {m} -->", "{m}\n<!-- {m} -->\n{m}", "{m}\n  <!-- {m} -->"),
)
IMPORTS = (
    *(
        "@{p}",
        "@{p}",
        "@{p}",
        "{m} see @{p}.",
        "- @{p}",
        "1. {m} @{p}, and",
        "**@{p}**",
        "[@{p}](x)",
        "## @{p}",
    ),
    *(
        "(see @{p})",
        "(@{p})",
        "x@{p}",
        "`@{p}`",
        "`x @{p} y`",
        "- `x @{p} y`",
        '"@{p}"',
        "@{p}#top",
        "\\@{p}",
    ),
    *("```\n@{p}\n```", "    @{p}", "<!-- @{p} -->", "<!-- x --> @{p}", "<div>\n@{p}\n</div>", "> @{p}"),
    *("| a |\n|---|\n| @{p} |", "- a\n  - @{p}:", "- a\n\n  ```\n  @{p}\n  ```", "@{p}'s", "- > `x @{p} y`"),
)
HEADERS = (
    *("paths: ['*.py']", "paths:\n  - '**/*.py'", "paths: **/*.py", "paths: '*.{py,js}, x/**'", "paths: []"),
    *("paths: ['**']", "globs: '*.py'", "paths:\n  - **/*.py", "title: a: b\npaths: '*.py'", "title: x", "["),
)
DESCRIPTIONS = (
    *("description: {m}", "description: {m} use: {m}", "description: >\n  {m}\n  {m}", "description: '{m}'"),
    *("description: {m}\nwhen_to_use: {m}", "description: {m}\n  and: {m}", "description: {m} # {m}", "x: y"),
    *("description: {m}\ndisable-model-invocation: true", "description: {m}\nargument-hint: [a] [b]"),
    "description: {m} " + "long " * 301 + "{m} {m} {m} {m} {m}",
)
EXCLUDES = ("**/rules/r0.md", "**/a/CLAUDE.md", "**/docs/**", "**/{d1,d2}.md", "CLAUDE.md", "{parent}/*.md")


class Grower:
    def __init__(self, tree: Tree, seed: str) -> None:
        self.tree, self.random = tree, random.Random(seed)
        self._numbers = count()
        self._files: dict[str, object] = {}

    def claude_code(self, *, managed: bool) -> None:
        odds = self.random.choice((0.05, 0.2, 0.5))
        for name in DOCUMENTS:
            self._maybe(0.8, name, self._prose(name))
        for folder in FOLDERS:
            for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"):
                self._instructions(odds, f"{folder}/{name}")
            self._instructions(0.4, f"{folder}/AGENTS.md")
            self._instructions(0.1, f"{folder}/.claude/AGENTS.md")
            self._extras(f"{folder}/.claude")
        self._instructions(0.4, "{home}/.claude/CLAUDE.md")
        self._extras("{home}/.claude")
        if managed:
            self._instructions(0.3, "{managed}/CLAUDE.md")
            self._extras("{managed}/.claude")
            self._maybe(0.3, "{managed}/managed-settings.json", {"claudeMd": self._marked("{m}")})
        line = self.random.choice(("{m}\n", "{m} " + "x" * 150 + "\n"))
        memory = self._marked(line * self.random.choice((3, 199, 230)))
        self._maybe(0.4, "{home}/.claude/projects/{project_slug}/memory/MEMORY.md", memory)
        self._maybe(
            0.3, "{home}/.claude/settings.json", {"claudeMdExcludes": self.random.sample(EXCLUDES, 2)}
        )
        approval = {"projects": {"{project}": {"hasClaudeMdExternalIncludesApproved": True}}}
        self._maybe(0.2, "{home}/.claude.json", approval)
        self.tree.write(self._files | {f"{folder}/x.py": "pass" for folder in FOLDERS})

    def codex(self) -> None:
        for folder in (*FOLDERS, "{home}/.codex"):
            self._instructions(0.7, f"{folder}/AGENTS.md")
            self._instructions(0.25, f"{folder}/AGENTS.override.md")
            self._instructions(0.4, f"{folder}/TEAM.md")
        for folder in (*FOLDERS, "{home}"):
            for name in (".agents/skills/s", ".agents/skills/g/t", ".codex/skills/u"):
                header = self._marked("---\nname: {m}\n" + self.random.choice(DESCRIPTIONS) + "\n---\n{m}")
                self._maybe(0.15, f"{folder}/{name}/SKILL.md", header)
        settings = (
            (0.6, f"project_doc_max_bytes = {self.random.randrange(300)}"),
            (0.5, 'project_doc_fallback_filenames = ["TEAM.md"]'),
            (0.3, self._marked('developer_instructions = "{m}"')),
            (0.1, 'projects."{project}".trust_level = "untrusted"'),
        )
        config = "\n".join(line for odds, line in settings if self.random.random() < odds)
        self.tree.write(self._files | {"{home}/.codex/config.toml": config})

    def _extras(self, home: str) -> None:
        for name in ("r0.md", "r1.md", "deep/r2.md", "r3.mdc"):
            header = f"---\n{self.random.choice(HEADERS)}\n---\n" if self.random.random() < 0.6 else ""
            self._instructions(0.15, f"{home}/rules/{name}", header)
        for name in (
            "skills/s/SKILL.md",
            "skills/t/SKILL.md",
            "commands/s.md",
            "commands/g/u.md",
            "agents/v.md",
        ):
            title = f"name: {self.random.choice('vw')}\n" if "agents" in name else ""
            text = self._marked(f"---\n{title}{self.random.choice(DESCRIPTIONS)}\n---\n{{m}}\n\n{{m}}\n")
            self._maybe(0.1, f"{home}/{name}", text)

    def _instructions(self, odds: float, name: str, header: str = "") -> None:
        text = header + self._prose(name)
        odd = (
            *("", "\n", FIFO, Link("missing.md"), Link(self.random.choice(DOCUMENTS[:-3] + DOCUMENTS[-2:]))),
            *(text.replace("\n", "\r\n"), "\ufeff" + text, text.encode() + b"\n\n\xe9\0 end"),
        )
        self._maybe(odds, name, self.random.choice(odd) if self.random.random() < 0.25 else text)

    def _prose(self, name: str) -> str:
        blocks = ["{m}", *self.random.choices(BLOCKS, k=self.random.randrange(4))]
        for form in self.random.choices(IMPORTS, k=self.random.randrange(3)):
            target, folder = self.tree.fill(self.random.choice(DOCUMENTS)), self.tree.fill(name)
            path = self.random.choice((os.path.relpath(target, os.path.dirname(folder)), target))  # noqa: PTH120
            # The agent sees the managed folder at another depth, so a relative path would lead elsewhere.
            path = target if name.startswith("{managed}") else path
            blocks.append(form.replace("{p}", path.replace(str(self.tree.home), "~")))
        self.random.shuffle(blocks)
        return self._marked("\n\n".join(blocks) + self.random.choice(("", "\n", "\n\n")))

    def _marked(self, text: str) -> str:
        first, *rest = text.split("{m}")
        return first + "".join(f"MK{next(self._numbers)}x{part}" for part in rest)

    def _maybe(self, odds: float, name: str, content: object) -> None:
        if self.random.random() < odds:
            self._files[name] = content
