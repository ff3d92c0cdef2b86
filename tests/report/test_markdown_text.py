"""Whatever a config holds comes out of a Markdown parser as the same text."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rulerent.syntax.markdown_text import code, escaped, fenced, table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&#$@!:-+=.1a \n", "<b>", "http://a.b", "&amp;", "```", "1. ", "![", "<!--"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


def shown(markup):
    return html.unescape(markup).replace("\u2060", "")


@given(TEXTS)
def test_escaped_text_is_one_plain_paragraph(text):
    found = re.fullmatch(r"<p>([^<]*)</p>\n", PARSER.render(escaped(text)))
    assert shown(found[1]) == " ".join(text.split())


@given(TEXTS)
def test_text_and_code_stay_in_their_cells(text):
    page = PARSER.render(table(["a", "b", "c"], [[escaped(text), code(text, 10_000), "end"]]))
    found = re.search(r"<td>([^<]*)</td>\n<td><code>([^<]*)</code></td>\n<td>end</td>", page)
    assert shown(found[1]) == shown(found[2]) == " ".join(text.split())


@given(TEXTS)
def test_a_fence_cannot_be_closed(text):
    tokens = PARSER.parse(f"{fenced(text)}\n\nafter")
    assert [token.type for token in tokens] == ["fence", "paragraph_open", "inline", "paragraph_close"]


@pytest.mark.parametrize("text", ["@someone", "a@b.example", "#12", "GH-12", ":white_check_mark:"])
def test_what_github_finds_in_rendered_text_is_broken_up(text):
    assert text not in PARSER.render(escaped(text))
