"""Whatever is removed from whatever file, the other rules stay as they were."""

import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prose_checks import check_removal

from rulerent.syntax.prose import split_prose

LINES = [
    *[""] * 8,
    "Use pnpm.",
    "Run the tests. Then commit. Ask first!",
    "Never do these:",
    "See e.g. `a. B` and [the guide. Now](docs/a.md). **Stop. Think.** Go",
    "日本語で書く。短く書く。",
    "one\u2028line\x0cstill. Two",
    "- Keep it short.",
    "- Be kind. Be brief:",
    "- [ ] Tick it. Twice.",
    "* Star",
    "-",
    "- - Twice nested",
    "1. First. Really.",
    "2. Second",
    "10) Tenth",
    "> Quoted. Twice.",
    "> - Quoted item",
    "```",
    "```sh\n- not a rule\n```",
    "~~~",
    "| a | b |\n|---|---|",
    "| One. Two | c |",
    "# Title",
    "## Part",
    "---",
    "===",
    "<rules>",
    "</rules>",
    '<tool_use when="x">',
    "<rule>Only this.</rule>",
    "<!-- a note -->",
    "<!--\n- hidden\n-->",
    "[name]: https://example.com",
    "@docs/more.md",
]
INDENTS = [*[""] * 8, " ", "  ", "  ", "   ", "    ", "      ", "\t"]


@st.composite
def documents(draw):
    lines = draw(st.lists(st.tuples(st.sampled_from(INDENTS), st.sampled_from(LINES)), max_size=14))
    ending = draw(st.sampled_from(["\n", "\n", "\r\n", "\r", None]))
    text = draw(st.sampled_from(["", "", "\ufeff", "---\nglobs: **/*\n---\n"]))
    for indent, line in lines:
        for part in line.split("\n"):
            text += indent + part + (ending or draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return text.rstrip("\r\n") if draw(st.booleans()) else text


@settings(
    max_examples=int(os.environ.get("RULERENT_EXAMPLES", 600)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(documents(), st.sampled_from(["rule", "rule", "sentence", "sentence", "section"]), st.data())
def test_removing_any_rules_leaves_the_others_as_they_were(text, by, data):
    rules = split_prose(text, by)
    for rule in rules:
        check_removal(text, rules, [rule])
    check_removal(text, rules, [rule for rule in rules if data.draw(st.booleans())])
