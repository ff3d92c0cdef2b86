"""The pages of the manual, and the blocks of code in them."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for path in (ROOT / "README.md", ROOT / "examples/README.md", *ROOT.glob("docs/**/*.md"))
)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(text_of(page))


def blocks(page, *languages):
    fences = (token for token in _tokens(page) if token.type == "fence")
    return [(token.info, token.content) for token in fences if token.info in languages]


def inline(page, kind):
    return [child for token in _tokens(page) for child in token.children or () if child.type == kind]


def anchors(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    titles = (tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def steps(page):
    """Each command or program in order, with the lines that it is said to print."""
    for language, content in blocks(page, "sh", "console", "python"):
        if language == "python" and "rulerent." in content:
            yield "python", content, []
        elif language == "sh":
            yield from (("bash", line, []) for line in content.splitlines() if line.strip())
        elif language == "console":
            for step in f"\n{content}".split("\n$ ")[1:]:
                command, *shown = step.splitlines()
                yield "bash", command, [line for line in shown if line.strip() not in ("", "…")]
